package dev.weir.protocol.generator;

import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** Emits the enum of APIs. It finds classes by {@code switch}, so that only those in use are ever loaded. */
final class ApiKeyEnum {
    private ApiKeyEnum() {}

    static String generate(String packageName, String messagePackage, List<Schema> requests) {
        List<Schema> apis = requests.stream()
                .sorted(Comparator.comparingInt(api -> api.apiKey().orElseThrow()))
                .toList();
        Source source = new Source(packageName);
        source.line("""
            import %s.*;
            import io.netty.buffer.ByteBuf;
            import org.jspecify.annotations.Nullable;

            /** The Kafka APIs that have message classes, in the order of their ids. */
            public enum ApiKey {
            %s
                ;

                private final short id;
                private final String title;
                private final short lowestVersion;
                private final short highestVersion;
                private final int firstFlexibleVersion;

                ApiKey(int id, String title, int lowestVersion, int highestVersion, int firstFlexibleVersion) {
                    this.id = (short) id;
                    this.title = title;
                    this.lowestVersion = (short) lowestVersion;
                    this.highestVersion = (short) highestVersion;
                    this.firstFlexibleVersion = firstFlexibleVersion;
                }

                public static @Nullable ApiKey forId(int id) {
                    return switch (id) {
            %s
                        default -> null;
                    };
                }

                public short id() {
                    return id;
                }

                /** The name in Kafka's documentation and metrics, such as {@code ListOffsets}. */
                public String title() {
                    return title;
                }

                public short lowestVersion() {
                    return lowestVersion;
                }

                /** The highest version that Kafka has declared stable. */
                public short highestVersion() {
                    return highestVersion;
                }

                public boolean supports(short version) {
                    return version >= lowestVersion && version <= highestVersion;
                }

                public boolean isFlexible(short version) {
                    return version >= firstFlexibleVersion;
                }

                public short requestHeaderVersion(short version) {
                    return (short) (isFlexible(version) ? 2 : 1);
                }

                /** ApiVersions always has the oldest header: its answer is read before a version is agreed. */
                public short responseHeaderVersion(short version) {
                    return (short) (isFlexible(version) && this != API_VERSIONS ? 1 : 0);
                }

                /** Reads the body that follows a request header. */
                public Request readRequest(ByteBuf in, short version) {
                    return switch (id) {
            %s
                        default -> throw new AssertionError(this);
                    };
                }

                /** Reads the body that follows a response header. */
                public Response readResponse(ByteBuf in, short version) {
                    return switch (id) {
            %s
                        default -> throw new AssertionError(this);
                    };
                }
            }
            """.formatted(
                        messagePackage,
                        apis.stream().map(ApiKeyEnum::constant).collect(joining("\n")),
                        cases(apis, Schema::apiConstant),
                        cases(apis, api -> api.apiName() + "Request.read(in, version)"),
                        cases(apis, api -> api.apiName() + "Response.read(in, version)")));
        return source.toString();
    }

    private static String constant(Schema api) {
        return "    %s(%d, \"%s\", %d, %d, %s),"
                .formatted(
                        api.apiConstant(),
                        api.apiKey().orElseThrow(),
                        api.apiName(),
                        api.versions().lowest(),
                        api.versions().highest() - (api.highestVersionUnstable() ? 1 : 0),
                        api.flexibleVersions().isEmpty()
                                ? "Integer.MAX_VALUE"
                                : api.flexibleVersions().lowest());
    }

    private static String cases(List<Schema> apis, Function<Schema, String> result) {
        return apis.stream()
                .map(api -> "            case " + api.apiKey().orElseThrow() + " -> " + result.apply(api) + ";")
                .collect(joining("\n"));
    }
}
