package dev.weir.broker.api;

import dev.weir.broker.network.Caller;
import dev.weir.broker.network.Route;
import dev.weir.broker.runtime.Backpressure;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.ApiVersionsRequest;
import dev.weir.protocol.message.ApiVersionsResponse;
import dev.weir.protocol.message.ApiVersionsResponse.ApiVersion;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** ApiVersions, which unlike any other API is answered even in a version that we cannot read. */
record ApiVersionsRoute(Supplier<List<ApiKey>> served, Backpressure admission, String clusterId, int brokerId)
        implements Route {
    private static final Pattern SOFTWARE = Pattern.compile("[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?");
    private static final short FIRST_WITH_SOFTWARE = 3;

    @Override
    public ApiKey key() {
        return ApiKey.API_VERSIONS;
    }

    @Override
    public boolean pipelined() {
        return false;
    }

    @Override
    public Future<? extends Response> start(ByteBuf body, Caller caller) {
        ApiVersionsResponse response = new ApiVersionsResponse();
        if (key().supports(caller.version())) {
            ErrorCode error = check(ApiVersionsRequest.read(body, caller.version()), caller.version());
            response.errorCode(error.code());
            if (error == ErrorCode.NONE) {
                served.get().forEach(api -> response.apiKeys.add(advertise(api)));
            }
        } else {
            response.errorCode(ErrorCode.UNSUPPORTED_VERSION.code()).apiKeys.add(advertise(key()));
        }
        return Future.succeededFuture(response);
    }

    private ErrorCode check(ApiVersionsRequest request, short version) {
        if (version >= FIRST_WITH_SOFTWARE
                && !(SOFTWARE.matcher(request.clientSoftwareName).matches()
                        && SOFTWARE.matcher(request.clientSoftwareVersion).matches())) {
            return ErrorCode.INVALID_REQUEST;
        }
        // A client may say whom it expects to find here (KIP-1242), by both ids or by neither.
        if ((request.clusterId == null) != (request.nodeId == -1)) {
            return ErrorCode.INVALID_REQUEST;
        }
        boolean expected =
                request.clusterId == null || (request.clusterId.equals(clusterId) && request.nodeId == brokerId);
        return expected ? ErrorCode.NONE : ErrorCode.REBOOTSTRAP_REQUIRED;
    }

    private static ApiVersion advertise(ApiKey api) {
        // librdkafka stops compressing unless Produce is advertised from version 0.
        short lowest = api == ApiKey.PRODUCE ? 0 : api.lowestVersion();
        return new ApiVersion().apiKey(api.id()).minVersion(lowest).maxVersion(api.highestVersion());
    }
}
