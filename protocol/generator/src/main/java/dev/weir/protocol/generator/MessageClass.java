package dev.weir.protocol.generator;

import static java.util.stream.Collectors.joining;

import dev.weir.protocol.generator.Type.Scalar;
import dev.weir.protocol.generator.Type.Struct;

/** Emits the class for one schema, with a nested class for each structure in it. */
final class MessageClass {
    private static final String IMPORTS = """
            import dev.weir.protocol.*;
            import io.netty.buffer.ByteBuf;
            import java.util.ArrayList;
            import java.util.Arrays;
            import java.util.List;
            import java.util.Objects;
            import java.util.UUID;
            import org.jspecify.annotations.Nullable;
            """;

    private final Source source;
    private final Schema schema;

    private MessageClass(String packageName, Schema schema) {
        this.source = new Source(packageName);
        this.schema = schema;
    }

    static String generate(String packageName, Schema schema) {
        MessageClass messageClass = new MessageClass(packageName, schema);
        messageClass.emit();
        return messageClass.source.toString();
    }

    private void emit() {
        String contract = schema.isRequest() ? "Request" : schema.isResponse() ? "Response" : "Message";
        source.line(IMPORTS);
        source.member("public final class " + schema.name() + " implements " + contract, () -> {
            constant("LOWEST_VERSION", schema.versions().lowest());
            constant("HIGHEST_VERSION", schema.versions().highest());
            if (schema.kind().startsWith("coordinator-")) {
                constant("RECORD_TYPE", schema.apiKey().orElseThrow());
            }
            source.line("");
            emitMembers(schema.root());
            emitEntryPoints();
            for (Struct struct : schema.structs()) {
                source.member("public static final class " + struct.javaName(), () -> emitMembers(struct));
            }
        });
    }

    private void constant(String name, int value) {
        source.line("public static final short " + name + " = " + value + ";");
    }

    private void emitEntryPoints() {
        source.method("public static " + schema.name() + " read(ByteBuf in, short version)", """
                MessageReader.checkVersion("%1$s", version, LOWEST_VERSION, HIGHEST_VERSION);
                MessageReader reader = MessageReader.%2$s(in);
                %1$s message = new %1$s(reader, version);
                reader.finish();
                return message;
                """.formatted(
                        schema.name(), schema.isRequest() ? "ofRequest" : "of"));
        source.method("@Override\npublic void write(MessageWriter out, short version)", """
                MessageWriter.checkVersion("%s", version, LOWEST_VERSION, HIGHEST_VERSION);
                writeFields(out, version);
                """.formatted(schema.name()));
        if (schema.isRequest() || schema.isResponse()) {
            source.method("@Override\npublic ApiKey apiKey()", "return ApiKey." + schema.apiConstant() + ";");
        }
    }

    private void emitMembers(Struct struct) {
        for (Field field : struct.fields()) {
            source.line("public " + field.declaredType() + " " + field.name() + ";");
        }
        // Defaults are set here and not where fields are declared, so that reading does not allocate them.
        source.member("public " + struct.javaName() + "()", () -> {
            for (Field field : struct.fields()) {
                source.line("this." + field.name() + " = " + field.defaultValue() + ";");
            }
        });
        new ReadCode(source, schema, struct).emit();
        new WriteCode(source, schema, struct).emit();
        for (Field field : struct.fields()) {
            emitSetter(struct, field, field.declaredType(), "value");
            if (field.type() == Scalar.INT16 && Names.capitalized(field.name()).endsWith("ErrorCode")) {
                emitSetter(struct, field, "ErrorCode", "value.code()");
            }
        }
        emitObjectMethods(struct);
    }

    private void emitSetter(Struct struct, Field field, String parameterType, String value) {
        source.method(
                "public %s %s(%s value)".formatted(struct.javaName(), field.name(), parameterType),
                "this.%s = %s;\nreturn this;".formatted(field.name(), value));
    }

    private void emitObjectMethods(Struct struct) {
        source.method(
                "@Override\npublic boolean equals(@Nullable Object object)",
                struct.fields().stream()
                        .map(field -> "\n        && " + isEqual(field))
                        .collect(joining("", "return object instanceof " + struct.javaName() + " that", ";")));
        source.method(
                "@Override\npublic int hashCode()",
                struct.fields().stream()
                        .map(field -> "this." + field.name())
                        .collect(joining(", ", "return Arrays.deepHashCode(new Object[] {", "});")));
        source.method(
                "@Override\npublic String toString()",
                struct.fields().stream()
                        .map(field -> ", \"" + field.name() + "\", this." + field.name())
                        .collect(joining("", "return Messages.describe(\"" + struct.javaName() + "\"", ");")));
    }

    private static String isEqual(Field field) {
        String test;
        if (field.type() == Scalar.FLOAT64) {
            test = "Double.compare(this.%1$s, that.%1$s) == 0";
        } else if (field.isPrimitive()) {
            test = "this.%1$s == that.%1$s";
        } else {
            test = (field.isJavaArray() ? "Arrays" : "Objects") + ".equals(this.%1$s, that.%1$s)";
        }
        return test.formatted(field.name());
    }
}
