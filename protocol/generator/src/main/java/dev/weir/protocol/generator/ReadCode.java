package dev.weir.protocol.generator;

import dev.weir.protocol.generator.Type.ListOf;
import dev.weir.protocol.generator.Type.PrimitiveArray;
import dev.weir.protocol.generator.Type.Scalar;
import dev.weir.protocol.generator.Type.Struct;

/** Emits the constructor that reads a structure. Lists and tagged fields get methods of their own, to keep it small. */
record ReadCode(Source source, Schema schema, Struct struct) {

    void emit() {
        source.member("private " + struct.javaName() + "(MessageReader in, short version)", () -> {
            struct.untaggedFields().forEach(field -> assign(field, valueOrDefault(field)));
            struct.taggedFields().forEach(field -> assign(field, field.defaultValue()));
            source.when(
                    schema.flexibleVersions().condition(schema.versions()),
                    () -> source.line(
                            struct.taggedFields().isEmpty()
                                    ? "in.skipTaggedFields();"
                                    : "readTaggedFields(in, version);"));
        });
        if (!struct.taggedFields().isEmpty()) {
            emitTaggedFields();
        }
        for (Field field : struct.fields()) {
            if (field.type() instanceof ListOf list && !field.versions().isEmpty()) {
                emitList(field, list.element());
            }
        }
    }

    private void emitTaggedFields() {
        source.member(
                "private void readTaggedFields(MessageReader in, short version)",
                () -> source.block("for (int left = in.readUnsignedVarint(); left > 0; left--)", () -> {
                    source.line("int tag = in.readUnsignedVarint();");
                    source.line("int outerLimit = in.beginTaggedField();");
                    struct.taggedFields().forEach(this::emitTaggedField);
                    source.line("in.endTaggedField(outerLimit);");
                }));
    }

    private void emitTaggedField(Field field) {
        String present = field.versions().condition(schema.flexibleVersions().intersect(schema.versions()));
        source.when(present, () -> source.block("if (tag == " + field.tag() + ")", () -> assign(field, value(field))));
    }

    private void emitList(Field field, Type element) {
        source.member(
                "private static %s %s(MessageReader in, short version)"
                        .formatted(field.declaredType(), listMethod(field)),
                () -> {
                    source.line("int count = in.readListCount(%s, %s, %d);"
                            .formatted(
                                    field.flexibleCondition(),
                                    field.nullableCondition(),
                                    minElementBytes(field, element)));
                    if (field.isNullable()) {
                        source.block("if (count < 0)", () -> source.line("return null;"));
                    }
                    source.line(field.type().javaName() + " list = new ArrayList<>(count);");
                    source.block(
                            "for (int i = 0; i < count; i++)",
                            () -> source.line("list.add(" + value(field, element, Versions.NEVER) + ");"));
                    source.line("return list;");
                });
    }

    private static int minElementBytes(Field field, Type element) {
        int bytes = element instanceof Struct struct
                ? field.versions().stream()
                        .map(version -> struct.minBytes(
                                version, field.flexibleVersions().contains(version)))
                        .min()
                        .orElseThrow()
                : ((Scalar) element).fixedBytes();
        return Math.max(1, bytes);
    }

    private String valueOrDefault(Field field) {
        return switch (field.versions().condition(schema.versions())) {
            case Versions.ALWAYS -> value(field);
            case Versions.NEVER -> field.defaultValue();
            case String present -> present + " ? " + value(field) + " : " + field.defaultValue();
        };
    }

    private String value(Field field) {
        return value(field, field.type(), field.nullableCondition());
    }

    private String value(Field field, Type type, String nullable) {
        String lengthArguments = "(" + field.flexibleCondition() + ", " + nullable + ")";
        return switch (type) {
            case Scalar scalar -> readMethod(scalar) + (scalar.hasLength() ? lengthArguments : "()");
            case PrimitiveArray array -> readMethod(array.element()) + "Array" + lengthArguments;
            case ListOf _ -> listMethod(field) + "(in, version)";
            case Struct nested -> {
                String read = "new " + nested.javaName() + "(in, version)";
                yield nullable.equals(Versions.NEVER)
                        ? read
                        : "(%s && in.readInt8() < 0 ? null : %s)".formatted(nullable, read);
            }
        };
    }

    private void assign(Field field, String value) {
        source.line("this." + field.name() + " = " + value + ";");
    }

    private static String readMethod(Scalar scalar) {
        return "in.read" + Names.capitalized(scalar.schemaName());
    }

    private static String listMethod(Field field) {
        return "read" + Names.capitalized(field.name()) + "List";
    }
}
