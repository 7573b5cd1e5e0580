package dev.weir.client.producer;

import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.message.InitProducerIdRequest;
import dev.weir.protocol.message.InitProducerIdResponse;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** Gets the id under which an idempotent producer numbers its batches. It belongs to the producer's loop. */
final class ProducerIds {
    record Identity(long id, short epoch) {}

    private final Brokers brokers;
    private final Retries retries;
    private final Runnable listener;
    private @Nullable Future<Identity> asked;
    private @Nullable Throwable lastFailure;

    ProducerIds(Brokers brokers, Retries retries, Runnable listener) {
        this.brokers = brokers;
        this.retries = retries;
        this.listener = listener;
    }

    /** Null until the cluster has answered, and then the listener is called. */
    @Nullable
    Identity current() {
        if (asked == null || asked.failed()) {
            var request = new InitProducerIdRequest().transactionalId(null).transactionTimeoutMs(Integer.MAX_VALUE);
            asked = retries.run(
                    "Getting a producer id",
                    () -> brokers.askAny(request, InitProducerIdResponse.class)
                            .map(answer -> {
                                Retries.check(answer.errorCode, "Getting a producer id", null);
                                return new Identity(answer.producerId, answer.producerEpoch);
                            })
                            .onComplete(outcome -> lastFailure = outcome.cause()));
            asked.onComplete(outcome -> listener.run());
        }
        return asked.result();
    }

    /** Why there is no id, if asking has failed. */
    @Nullable
    Throwable lastFailure() {
        return lastFailure;
    }

    /** A failure that asking again cannot mend. It is returned once. */
    @Nullable
    Throwable takeRefusal() {
        Throwable refusal = asked != null && asked.failed() && !Retries.canHelp(asked.cause()) ? asked.cause() : null;
        if (refusal != null) {
            asked = null;
        }
        return refusal;
    }

    /** Says that a partition has used up this id's epochs. */
    void retire(long id) {
        if (asked != null && asked.succeeded() && asked.result().id() == id) {
            asked = null;
        }
    }
}
