package dev.weir.broker.api.admin;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.Transactions;
import dev.weir.broker.controller.ControllerClient;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.InitProducerIdRequest;
import dev.weir.protocol.message.InitProducerIdResponse;
import io.vertx.core.Future;

/** Gives an idempotent producer a new id, also when it names the one it had. */
final class InitProducerIdHandler implements ApiHandler<InitProducerIdRequest> {
    private static final short NONE = -1;

    private final ControllerClient controller;

    InitProducerIdHandler(ControllerClient controller) {
        this.controller = controller;
    }

    @Override
    public Future<InitProducerIdResponse> handle(InitProducerIdRequest request, Caller caller) {
        String transactionalId = request.transactionalId;
        if ((request.producerId == NONE) != (request.producerEpoch == NONE) || "".equals(transactionalId)) {
            return Future.succeededFuture(refuse(ErrorCode.INVALID_REQUEST));
        }
        if (transactionalId != null) {
            return Future.succeededFuture(refuse(Transactions.REFUSAL));
        }
        return controller
                .nextProducerId()
                .map(id -> new InitProducerIdResponse().producerId(id))
                // The error on which every client simply asks again.
                .otherwise(cause -> refuse(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS));
    }

    private static InitProducerIdResponse refuse(ErrorCode error) {
        return new InitProducerIdResponse().errorCode(error).producerId(NONE).producerEpoch(NONE);
    }
}
