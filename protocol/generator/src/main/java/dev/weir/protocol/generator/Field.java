package dev.weir.protocol.generator;

import dev.weir.protocol.generator.Type.Scalar;
import dev.weir.protocol.generator.Type.Struct;

/**
 * One field of a schema.
 *
 * @param name its name in Java
 * @param flexibleVersions the versions in which its length is a varint
 * @param tag its tag, or {@link #UNTAGGED}
 * @param defaultValue a Java expression
 */
record Field(
        String name,
        Type type,
        Versions versions,
        Versions nullableVersions,
        Versions flexibleVersions,
        int tag,
        String defaultValue) {
    static final int UNTAGGED = -1;

    boolean isTagged() {
        return tag != UNTAGGED;
    }

    boolean isNullable() {
        return !nullableVersions.isEmpty();
    }

    boolean isPrimitive() {
        return type instanceof Scalar scalar && scalar.isPrimitive();
    }

    boolean isJavaArray() {
        return type.javaName().endsWith("[]");
    }

    /** The Java test, for a version that has this field, that its length is a varint. */
    String flexibleCondition() {
        return flexibleVersions.condition(versions);
    }

    /** The Java test, for a version that has this field, that it may be null. */
    String nullableCondition() {
        return nullableVersions.condition(versions);
    }

    /** The Java type with its nullness. */
    String declaredType() {
        if (!isNullable()) {
            return type.javaName();
        }
        return isJavaArray() ? type.javaName().replace("[]", " @Nullable []") : "@Nullable " + type.javaName();
    }

    /** The size of the smallest valid encoding in a version. */
    int minBytes(int version) {
        boolean flexible = flexibleVersions.contains(version);
        if (type instanceof Struct struct) {
            return nullableVersions.contains(version) ? 1 : struct.minBytes(version, flexible);
        }
        if (type instanceof Scalar scalar && !scalar.hasLength()) {
            return scalar.fixedBytes();
        }
        if (flexible) {
            return 1;
        }
        return type == Scalar.STRING ? Short.BYTES : Integer.BYTES;
    }
}
