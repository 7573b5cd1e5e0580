package dev.weir.protocol.generator;

import java.util.List;
import java.util.Locale;

/** The type of a field, and the Java type that holds it. */
sealed interface Type {
    String javaName();

    /** The Java expression for a value that was never set. */
    String emptyValue();

    /** A value without parts. Its name in a schema, capitalised, is that of its reader and writer methods. */
    enum Scalar implements Type {
        BOOL("boolean", "Boolean", "false", 1),
        INT8("byte", "Byte", "(byte) 0", 1),
        INT16("short", "Short", "(short) 0", 2),
        UINT16("int", "Integer", "0", 2),
        INT32("int", "Integer", "0", 4),
        INT64("long", "Long", "0L", 8),
        FLOAT64("double", "Double", "0.0", 8),
        UUID("UUID", "UUID", "Uuids.ZERO", 16),
        STRING("String", "String", "\"\"", 0),
        BYTES("byte[]", "byte[]", "MessageReader.NO_BYTES", 0),
        RECORDS("Records", "Records", "Records.EMPTY", 0);

        private final String javaName;
        private final String boxedName;
        private final String emptyValue;
        private final int fixedBytes;

        Scalar(String javaName, String boxedName, String emptyValue, int fixedBytes) {
            this.javaName = javaName;
            this.boxedName = boxedName;
            this.emptyValue = emptyValue;
            this.fixedBytes = fixedBytes;
        }

        @Override
        public String javaName() {
            return javaName;
        }

        @Override
        public String emptyValue() {
            return emptyValue;
        }

        String schemaName() {
            return name().toLowerCase(Locale.ROOT);
        }

        int fixedBytes() {
            return fixedBytes;
        }

        boolean hasLength() {
            return fixedBytes == 0;
        }

        boolean isPrimitive() {
            return !javaName.equals(boxedName);
        }
    }

    /** {@code []int32} or {@code []int64}, held without boxing. */
    record PrimitiveArray(Scalar element) implements Type {
        @Override
        public String javaName() {
            return element.javaName() + "[]";
        }

        @Override
        public String emptyValue() {
            return element == Scalar.INT32 ? "MessageReader.NO_INTS" : "MessageReader.NO_LONGS";
        }
    }

    /** Any other array. */
    record ListOf(Type element) implements Type {
        @Override
        public String javaName() {
            return "List<" + (element instanceof Scalar scalar ? scalar.boxedName : element.javaName()) + ">";
        }

        @Override
        public String emptyValue() {
            return "new ArrayList<>()";
        }
    }

    /** A message, or a structure inside one. */
    record Struct(String javaName, List<Field> fields) implements Type {
        @Override
        public String emptyValue() {
            return "new " + javaName + "()";
        }

        List<Field> untaggedFields() {
            return fields.stream().filter(field -> !field.isTagged()).toList();
        }

        List<Field> taggedFields() {
            return fields.stream()
                    .filter(Field::isTagged)
                    .sorted((a, b) -> Integer.compare(a.tag(), b.tag()))
                    .toList();
        }

        /** The size of the smallest valid encoding in a version. */
        int minBytes(int version, boolean flexible) {
            int taggedFieldCountBytes = flexible ? 1 : 0;
            return taggedFieldCountBytes
                    + untaggedFields().stream()
                            .filter(field -> field.versions().contains(version))
                            .mapToInt(field -> field.minBytes(version))
                            .sum();
        }
    }
}
