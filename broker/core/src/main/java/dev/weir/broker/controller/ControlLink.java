package dev.weir.broker.controller;

import dev.weir.broker.controller.message.Envelope;
import dev.weir.broker.peer.PeerLink;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Message;
import dev.weir.protocol.Messages;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** Questions and answers, both ways, over one link. It belongs to the control loop. */
final class ControlLink implements PeerLink.Listener {
    private static final Logger LOG = Logger.getLogger(ControlLink.class);

    private final PeerLink link;
    private final Answerer answerer;
    private final Consumer<ControlLink> whenClosed;
    private final Map<Long, Promise<byte[]>> unanswered = new LinkedHashMap<>();
    private long nextCallId;

    interface Answerer {
        Future<? extends Message> answer(int type, ByteBuf question, short version);
    }

    ControlLink(PeerLink link, Answerer answerer, Consumer<ControlLink> whenClosed) {
        this.link = link;
        this.answerer = answerer;
        this.whenClosed = whenClosed;
    }

    long incarnation() {
        return link.incarnation();
    }

    /** The answer comes, or the link closes: whoever tires of waiting closes it. */
    <Q extends Message, A extends Message> Future<A> ask(Call<Q, A> call, Q question) {
        long callId = nextCallId++;
        Promise<byte[]> answer = Promise.promise();
        unanswered.put(callId, answer);
        link.send(call.type(), new Envelope().callId(callId).body(Messages.toBytes(question, link.version())));
        return answer.future().map(body -> call.answer().read(Unpooled.wrappedBuffer(body), link.version()));
    }

    void close() {
        link.close();
    }

    @Override
    public void onMessage(int type, ByteBuf body) {
        Envelope envelope = Envelope.read(body, link.version());
        if (type != Call.ANSWER) {
            answerer.answer(type, Unpooled.wrappedBuffer(envelope.body), link.version())
                    .map(answer -> new Envelope().body(Messages.toBytes(answer, link.version())))
                    .otherwise(this::refusal)
                    .onSuccess(reply -> link.send(Call.ANSWER, reply.callId(envelope.callId)));
            return;
        }
        Promise<byte[]> answer = unanswered.remove(envelope.callId);
        if (answer == null) {
            throw new IllegalStateException("Broker " + link.brokerId() + " answered what was not asked");
        }
        if (envelope.errorCode == ErrorCode.NONE.code()) {
            answer.complete(envelope.body);
        } else {
            answer.fail(new ApiException(ErrorCode.forCode(envelope.errorCode), envelope.errorMessage));
        }
    }

    @Override
    public void onClosed() {
        whenClosed.accept(this);
        ApiException lost =
                new ApiException(ErrorCode.NETWORK_EXCEPTION, "The link to broker " + link.brokerId() + " closed");
        List.copyOf(unanswered.values()).forEach(answer -> answer.fail(lost));
    }

    private Envelope refusal(Throwable failure) {
        if (failure instanceof ApiException refusal) {
            return new Envelope().errorCode(refusal.errorCode()).errorMessage(refusal.getMessage());
        }
        LOG.errorf(failure, "A question from broker %d could not be answered", link.brokerId());
        return new Envelope()
                .errorCode(ErrorCode.UNKNOWN_SERVER_ERROR)
                .errorMessage(failure.getClass().getName());
    }
}
