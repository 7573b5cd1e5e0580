package dev.weir.client.internal;

import dev.weir.client.RefusedException;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.ApiVersionsResponse;
import java.util.EnumMap;
import java.util.Map;

/** The version of each API that the client uses with one broker: the highest that both speak. */
final class Versions {
    /** Old enough for any broker since Kafka 2.4, and the first to carry the client's name. */
    static final short HANDSHAKE = 3;

    private final Map<ApiKey, ApiVersionsResponse.ApiVersion> offered = new EnumMap<>(ApiKey.class);

    Versions(ApiVersionsResponse answer) {
        for (ApiVersionsResponse.ApiVersion range : answer.apiKeys) {
            ApiKey api = ApiKey.forId(range.apiKey);
            if (api != null) {
                offered.put(api, range);
            }
        }
    }

    short of(ApiKey api) {
        ApiVersionsResponse.ApiVersion range = offered.get(api);
        int version = range == null ? -1 : Math.min(range.maxVersion, highest(api));
        if (range == null || version < Math.max(range.minVersion, api.lowestVersion())) {
            throw new RefusedException(
                    ErrorCode.UNSUPPORTED_VERSION, api.title(), "The broker and the client share no version of it");
        }
        return (short) version;
    }

    /** Later versions of these name topics by id, or take several groups at once. */
    private static int highest(ApiKey api) {
        return switch (api) {
            case PRODUCE, FETCH, METADATA -> 12;
            case OFFSET_COMMIT -> 8;
            case OFFSET_FETCH -> 7;
            case FIND_COORDINATOR -> 3;
            default -> api.highestVersion();
        };
    }
}
