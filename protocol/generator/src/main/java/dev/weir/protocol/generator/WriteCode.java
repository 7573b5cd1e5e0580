package dev.weir.protocol.generator;

import static java.util.stream.Collectors.joining;

import dev.weir.protocol.generator.Type.ListOf;
import dev.weir.protocol.generator.Type.PrimitiveArray;
import dev.weir.protocol.generator.Type.Scalar;
import dev.weir.protocol.generator.Type.Struct;
import java.util.List;

/** Emits the method that writes a structure. Lists and tagged fields get methods of their own, to keep it small. */
record WriteCode(Source source, Schema schema, Struct struct) {

    void emit() {
        source.member("private void writeFields(MessageWriter out, short version)", () -> {
            for (Field field : struct.untaggedFields()) {
                source.when(field.versions().condition(schema.versions()), () -> write(field));
            }
            source.when(
                    schema.flexibleVersions().condition(schema.versions()),
                    () -> source.line(
                            taggedFields().isEmpty()
                                    ? "out.writeUnsignedVarint(0);"
                                    : "writeTaggedFields(out, version);"));
        });
        if (!taggedFields().isEmpty()) {
            source.member("private void writeTaggedFields(MessageWriter out, short version)", this::emitTaggedFields);
        }
        for (Field field : struct.fields()) {
            if (field.type() instanceof ListOf list && !field.versions().isEmpty()) {
                source.member(
                        "private static void %s(%s list, MessageWriter out, short version)"
                                .formatted(listMethod(field), field.declaredType()),
                        () -> emitList(field, list.element()));
            }
        }
    }

    private List<Field> taggedFields() {
        return struct.taggedFields().stream()
                .filter(field -> !field.versions().isEmpty())
                .toList();
    }

    private void emitTaggedFields() {
        Versions flexible = schema.flexibleVersions().intersect(schema.versions());
        for (Field field : taggedFields()) {
            source.line("boolean has%d = %s && !(%s);"
                    .formatted(field.tag(), field.versions().condition(flexible), isDefault(field, "this.")));
        }
        source.line(taggedFields().stream()
                .map(field -> "(has" + field.tag() + " ? 1 : 0)")
                .collect(joining(" + ", "out.writeUnsignedVarint(", ");")));
        for (Field field : taggedFields()) {
            source.block("if (has" + field.tag() + ")", () -> {
                source.line("int start = out.beginTaggedField(" + field.tag() + ");");
                write(field);
                source.line("out.endTaggedField(start);");
            });
        }
    }

    /** A test that a field has its default, and so can be left out. It allocates nothing. */
    private static String isDefault(Field field, String owner) {
        String value = owner + field.name();
        if (field.isPrimitive() || field.defaultValue().equals("null")) {
            return value + " == " + field.defaultValue();
        }
        String notNull = field.isNullable() ? value + " != null && " : "";
        if (field.isJavaArray()) {
            return notNull + value + ".length == 0";
        }
        return notNull
                + switch (field.type()) {
                    case ListOf _ -> value + ".isEmpty()";
                    case Struct nested ->
                        nested.fields().stream()
                                .map(inner -> isDefault(inner, value + "."))
                                .reduce((a, b) -> a + " && " + b)
                                .orElse(Versions.ALWAYS);
                    default -> value + ".equals(" + field.defaultValue() + ")";
                };
    }

    private void emitList(Field field, Type element) {
        if (field.isNullable()) {
            source.block("if (list == null)", () -> {
                source.line("out.writeLength(%s ? -1 : 0, %s);"
                        .formatted(field.nullableCondition(), field.flexibleCondition()));
                source.line("return;");
            });
        }
        source.line("out.writeLength(list.size(), " + field.flexibleCondition() + ");");
        source.block(
                "for (" + element.javaName() + " element : list)",
                () -> write(field, element, "element", Versions.NEVER));
    }

    private void write(Field field) {
        write(field, field.type(), "this." + field.name(), field.nullableCondition());
    }

    private void write(Field field, Type type, String value, String nullable) {
        String lengthArguments = "(" + value + ", " + field.flexibleCondition() + ", " + nullable + ");";
        switch (type) {
            case Scalar scalar ->
                source.line(writeMethod(scalar) + (scalar.hasLength() ? lengthArguments : "(" + value + ");"));
            case PrimitiveArray array -> source.line(writeMethod(array.element()) + "Array" + lengthArguments);
            case ListOf _ -> source.line(listMethod(field) + "(" + value + ", out, version);");
            case Struct _ when nullable.equals(Versions.NEVER) -> source.line(value + ".writeFields(out, version);");
            case Struct nested -> {
                source.when(nullable, () -> source.line("out.writeInt8((byte) (" + value + " == null ? -1 : 1));"));
                source.block("if (" + value + " != null)", () -> source.line(value + ".writeFields(out, version);"));
                if (!nullable.equals(Versions.ALWAYS)) {
                    source.block(
                            "else if (!(" + nullable + "))",
                            () -> source.line(nested.emptyValue() + ".writeFields(out, version);"));
                }
            }
        }
    }

    private static String writeMethod(Scalar scalar) {
        return "out.write" + Names.capitalized(scalar.schemaName());
    }

    private static String listMethod(Field field) {
        return "write" + Names.capitalized(field.name()) + "List";
    }
}
