package dev.weir.protocol.generator;

import dev.weir.protocol.generator.Type.Struct;
import java.util.List;
import java.util.OptionalInt;

/**
 * One schema file.
 *
 * @param kind its {@code type}: {@code request}, {@code response}, {@code data} and so on
 * @param apiKey the API's id, or the record type of a coordinator's key or value
 * @param structs every structure inside {@code root}, however deep
 */
record Schema(
        String kind,
        OptionalInt apiKey,
        Versions versions,
        Versions flexibleVersions,
        boolean highestVersionUnstable,
        Struct root,
        List<Struct> structs) {

    String name() {
        return root.javaName();
    }

    boolean isRequest() {
        return kind.equals("request");
    }

    boolean isResponse() {
        return kind.equals("response");
    }

    /** {@code ListOffsets} for {@code ListOffsetsRequest}. */
    String apiName() {
        return name().replaceFirst("(Request|Response)$", "");
    }

    /** {@code LIST_OFFSETS} for {@code ListOffsetsRequest}. */
    String apiConstant() {
        return Names.constant(apiName());
    }
}
