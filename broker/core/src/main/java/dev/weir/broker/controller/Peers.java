package dev.weir.broker.controller;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.peer.PeerLink;
import dev.weir.broker.peer.PeerTransport;
import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Message;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asks and answers questions among the running brokers, this one included. It belongs to the control loop.
 *
 * <p>A question that fails with BROKER_NOT_AVAILABLE was never sent. After NETWORK_EXCEPTION or REQUEST_TIMED_OUT it
 * may have been acted on, or may yet be.
 */
final class Peers {
    private final int selfId;
    private final Loop loop;
    private final Liveness liveness;
    private final Map<Integer, Handler<?, ?>> handlers = new HashMap<>();
    private final SortedMap<Integer, Peer> peers = new TreeMap<>();
    private final Map<Integer, ControlLink> accepted = new TreeMap<>();
    private @Nullable PeerTransport transport;

    private record Handler<Q extends Message, A extends Message>(Call<Q, A> call, Function<Q, Future<A>> answerer) {
        Future<A> answer(ByteBuf question, short version) {
            return answerer.apply(call.question().read(question, version));
        }
    }

    Peers(int selfId, Loop loop, Liveness liveness) {
        this.selfId = selfId;
        this.loop = loop;
        this.liveness = liveness;
    }

    /** The answerer is called on the control loop, and its result must complete there. */
    <Q extends Message, A extends Message> void answer(Call<Q, A> call, Function<Q, Future<A>> answerer) {
        handlers.put(call.type(), new Handler<>(call, answerer));
    }

    void open(PeerTransport peerTransport) {
        transport = peerTransport;
        peerTransport.serve(PeerTransport.Service.CONTROL, this::accept);
    }

    void close() {
        transport = null;
        List.copyOf(peers.keySet()).forEach(this::drop);
        accepted.values().forEach(ControlLink::close);
    }

    /** Links to the brokers that may be running, and ends the questions to those that are not. */
    void followLiveness() {
        Map<Integer, BrokerInfo> running = liveness.others();
        for (int brokerId : List.copyOf(peers.keySet())) {
            BrokerInfo broker = running.get(brokerId);
            Peer peer = peers.get(brokerId);
            if (peer != null && (broker == null || broker.incarnation() != peer.incarnation())) {
                drop(brokerId);
            }
        }
        for (BrokerInfo broker : running.values()) {
            if (transport != null && !peers.containsKey(broker.id())) {
                Peer peer = new Peer(broker, transport, loop, this::answerRemote, () -> liveness.onRefused(broker));
                peers.put(broker.id(), peer);
                peer.link();
            }
        }
    }

    /** Whether that broker accepts our connections. */
    boolean isLinked(int brokerId) {
        Peer peer = peers.get(brokerId);
        return brokerId == selfId || (peer != null && peer.isLinked());
    }

    /** This broker and all that may be running. */
    List<Integer> everyone() {
        List<Integer> everyone = new ArrayList<>(peers.keySet());
        everyone.addFirst(selfId);
        return everyone;
    }

    <Q extends Message, A extends Message> Future<A> ask(int brokerId, Call<Q, A> call, Q question, long timeoutMs) {
        if (brokerId == selfId) {
            return within(timeoutMs, brokerId, answerLocally(call, question));
        }
        Future<ControlLink> link = linkTo(brokerId);
        Future<A> answer = link.compose(open -> open.ask(call, question));
        return within(timeoutMs, brokerId, answer).onFailure(_ -> {
            if (!answer.isComplete()) {
                link.onSuccess(ControlLink::close);
            }
        });
    }

    /** The answers of those that give one in time. */
    <Q extends Message, A extends Message> Future<SortedMap<Integer, A>> askEach(
            Collection<Integer> brokerIds, Call<Q, A> call, Function<Integer, Q> question, long timeoutMs) {
        SortedMap<Integer, A> answers = new TreeMap<>();
        List<Future<?>> asked = new ArrayList<>();
        for (int brokerId : brokerIds) {
            asked.add(ask(brokerId, call, question.apply(brokerId), timeoutMs)
                    .onSuccess(answer -> answers.put(brokerId, answer)));
        }
        return Future.join(asked).transform(_ -> Future.succeededFuture(answers));
    }

    /** A broker whose port is blocked can still be asked, over the link that it opened. */
    private Future<ControlLink> linkTo(int brokerId) {
        Peer peer = peers.get(brokerId);
        if (peer == null) {
            return Future.failedFuture(Peer.unreachable(brokerId));
        }
        ControlLink theirs = accepted.get(brokerId);
        boolean useTheirs = !peer.isLinked() && theirs != null && theirs.incarnation() == peer.incarnation();
        return useTheirs ? Future.succeededFuture(theirs) : peer.link();
    }

    private <A> Future<A> within(long timeoutMs, int brokerId, Future<A> answer) {
        return loop.within(timeoutMs, answer)
                .recover(failure -> Future.failedFuture(
                        failure instanceof TimeoutException
                                ? new ApiException(
                                        ErrorCode.REQUEST_TIMED_OUT, "Broker " + brokerId + " did not answer in time")
                                : failure));
    }

    private ControlLink accept(PeerLink link) {
        ControlLink opened =
                new ControlLink(link, this::answerRemote, closed -> accepted.remove(link.brokerId(), closed));
        ControlLink earlier = accepted.put(link.brokerId(), opened);
        if (earlier != null) {
            earlier.close();
        }
        return opened;
    }

    private void drop(int brokerId) {
        Peer peer = peers.remove(brokerId);
        ControlLink theirs = accepted.get(brokerId);
        if (peer != null) {
            peer.close();
            if (theirs != null && theirs.incarnation() == peer.incarnation()) {
                theirs.close();
            }
        }
    }

    private Future<? extends Message> answerRemote(int type, ByteBuf question, short version) {
        Handler<?, ?> handler = handlers.get(type);
        return handler == null
                ? Future.failedFuture(new ApiException(ErrorCode.UNSUPPORTED_VERSION, "Unknown question " + type))
                : handler.answer(question, version);
    }

    @SuppressWarnings("unchecked") // Each handler is kept under its own call's type.
    private <Q extends Message, A extends Message> Future<A> answerLocally(Call<Q, A> call, Q question) {
        Handler<Q, A> handler = (Handler<Q, A>) Objects.requireNonNull(handlers.get(call.type()));
        return loop.call(() -> handler.answerer().apply(question));
    }
}
