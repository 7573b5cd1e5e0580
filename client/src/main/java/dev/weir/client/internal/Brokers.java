package dev.weir.client.internal;

import dev.weir.client.Address;
import dev.weir.client.ClientOptions;
import dev.weir.client.ClosedException;
import dev.weir.client.UnreachableException;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.MetadataRequest;
import dev.weir.protocol.message.MetadataResponse;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One client's connections, made on first use and made again after they fail. It belongs to its loop. */
public final class Brokers {
    /** How long an address may keep us waiting before the next is tried beside it. */
    private static final long HEAD_START_MS = 250;

    /** A broker answers a connection's requests in order, so those that it may hold back get their own. */
    public enum Lane {
        CONTROL,
        RECORDS,
        GROUP
    }

    private record Route(Address address, Lane lane) {}

    private final Loop loop;
    private final ClientOptions<?> options;
    private final Map<Route, Connection> connections = new HashMap<>();
    private Map<Integer, Address> addresses = Map.of();
    private @Nullable NetClient network;
    private @Nullable Future<Connection> any;
    private boolean closed;

    public Brokers(Loop loop, ClientOptions<?> options) {
        this.loop = loop;
        this.options = options;
    }

    public int requestTimeoutMs() {
        return options.get(ClientOptions.REQUEST_TIMEOUT_MS);
    }

    /** Whether the latest metadata listed the broker. */
    public boolean knows(int brokerId) {
        return addresses.containsKey(brokerId);
    }

    /** The broker must be one that this {@link #knows}. */
    public Connection connection(int brokerId, Lane lane) {
        Address address = addresses.get(brokerId);
        if (address == null) {
            throw new UnreachableException("Broker " + brokerId + " is down or does not exist", null);
        }
        return connection(address, lane);
    }

    public Connection connection(Address address, Lane lane) {
        if (closed) {
            throw new ClosedException();
        }
        Route route = new Route(address, lane);
        Connection connection = connections.get(route);
        if (connection == null || connection.isClosed()) {
            connections.values().removeIf(Connection::isClosed);
            connection = new Connection(loop, network(), address, options);
            connections.put(route, connection);
        }
        return connection;
    }

    public <R extends Response> Future<R> ask(int brokerId, Request request, Class<R> answer) {
        return Loop.attempt(() -> connection(brokerId, Lane.CONTROL).send(request, answer, requestTimeoutMs()));
    }

    /** Asks the broker that was asked last, or else the first to answer among those known and the bootstrap list. */
    public <R extends Response> Future<R> askAny(Request request, Class<R> answer) {
        if (closed) {
            return Future.failedFuture(new ClosedException());
        }
        if (any == null || any.failed() || (any.succeeded() && any.result().isClosed())) {
            any = new Search().start();
        }
        // Any other broker would do as well, so a silent one is given up as soon as one that does not connect.
        long timeoutMs = Math.min(requestTimeoutMs(), options.get(ClientOptions.CONNECT_TIMEOUT_MS));
        return any.compose(connection -> connection.send(request, answer, timeoutMs));
    }

    /** Asks for some topics, or for all if given null, and takes note of the brokers in the answer. */
    public Future<MetadataResponse> metadata(@Nullable Collection<String> topics, boolean createTopics) {
        return askAny(metadataRequest(topics).allowAutoTopicCreation(createTopics), MetadataResponse.class)
                .map(this::learn);
    }

    /** All topics, as one broker sees them. */
    public Future<MetadataResponse> metadataFrom(int brokerId) {
        return ask(brokerId, metadataRequest(null), MetadataResponse.class).map(this::learn);
    }

    public Future<Void> close() {
        closed = true;
        List.copyOf(connections.values()).forEach(connection -> connection.close(new ClosedException()));
        connections.clear();
        return network == null ? Future.succeededFuture() : loop.adopt(network::close);
    }

    private static MetadataRequest metadataRequest(@Nullable Collection<String> topics) {
        return new MetadataRequest()
                .allowAutoTopicCreation(false)
                .topics(
                        topics == null
                                ? null
                                : topics.stream()
                                        .map(name -> new MetadataRequest.MetadataRequestTopic().name(name))
                                        .toList());
    }

    private MetadataResponse learn(MetadataResponse answer) {
        if (answer.brokers.isEmpty()) {
            any = null;
            throw new UnreachableException("The cluster is still starting: it lists no brokers", null);
        }
        addresses = new HashMap<>();
        answer.brokers.forEach(broker -> addresses.put(broker.nodeId, new Address(broker.host, broker.port)));
        return answer;
    }

    private NetClient network() {
        if (network == null) {
            network = loop.vertx()
                    .createNetClient(new NetClientOptions()
                            .setConnectTimeout(options.get(ClientOptions.CONNECT_TIMEOUT_MS))
                            .setTcpKeepAlive(true));
        }
        return network;
    }

    /** Tries addresses in turn, without waiting long for any, until one opens or all have failed. */
    private final class Search {
        private final Promise<Connection> found = Promise.promise();
        private final Queue<Address> untried = new ArrayDeque<>();
        private final List<Throwable> failures = new ArrayList<>();
        private final Alarm impatience = new Alarm(loop, this::tryNext);
        private int trying;

        Future<Connection> start() {
            List<Address> candidates = new ArrayList<>(addresses.values());
            Collections.shuffle(candidates);
            candidates.addAll(options.get(ClientOptions.BOOTSTRAP_SERVERS));
            untried.addAll(new LinkedHashSet<>(candidates));
            found.future().onComplete(outcome -> impatience.stop());
            tryNext();
            return found.future();
        }

        private void tryNext() {
            if (closed) {
                found.tryFail(new ClosedException());
            } else if (!untried.isEmpty() && !found.future().isComplete()) {
                trying++;
                impatience.ringWithin(HEAD_START_MS);
                connection(untried.remove(), Lane.CONTROL)
                        .opened()
                        .onSuccess(found::tryComplete)
                        .onFailure(this::onFailure);
            }
        }

        private void onFailure(Throwable failure) {
            trying--;
            failures.add(failure);
            tryNext();
            if (trying == 0) {
                String all = failures.stream().map(Throwable::getMessage).collect(Collectors.joining("; "));
                found.tryFail(failures.size() == 1 ? failure : new UnreachableException(all, failure));
            }
        }
    }
}
