package dev.weir.broker.peer;

import dev.weir.broker.disk.FileRange;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.broker.runtime.Simulation;
import dev.weir.protocol.Message;
import dev.weir.protocol.MessageWriter;
import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Peer links between simulated brokers, which behave as TCP does: in order, late at times, stalled while the path is
 * cut, and closed when a process dies.
 */
public final class SimulatedNetwork {
    private static final int CONNECT_TIMEOUT_MS = 3000;

    private record Path(int from, int to) {}

    private final Simulation simulation;
    private final Map<Integer, Host> hosts = new HashMap<>();
    private final Set<Path> cuts = new HashSet<>();
    private final Set<Integer> refusing = new HashSet<>();
    private final List<End> ends = new ArrayList<>();
    private long maxDelayNanos = 300_000;
    private long messages;

    public SimulatedNetwork(Simulation simulation) {
        this.simulation = simulation;
    }

    /** The transport of one run of a broker, which takes over that broker's address. */
    public PeerTransport attach(SimulatedPlatform platform, int brokerId, long incarnation) {
        Host host = new Host(platform, brokerId, incarnation);
        hosts.put(brokerId, host);
        platform.onKilled(() -> endsWhere(end -> end.host.equals(host)).forEach(End::close));
        return host;
    }

    public void delayUpTo(long micros) {
        maxDelayNanos = Math.max(1, micros * 1000);
    }

    /** Holds back everything that goes one way, new connections and closes included. */
    public void cut(int from, int to) {
        cuts.add(new Path(from, to));
    }

    public void cutBothWays(int one, int other) {
        cut(one, other);
        cut(other, one);
    }

    public void healAll() {
        cuts.clear();
        List.copyOf(ends).forEach(End::transmit);
    }

    /** Breaks a broker's links, losing what is in flight. */
    public void reset(int brokerId) {
        for (End end : endsWhere(end -> end.host.id == brokerId)) {
            end.onTheWire.clear();
            end.other.onTheWire.clear();
            for (End side : List.of(end, end.other)) {
                side.loop.execute(side::close);
            }
            end.broken = true;
            end.other.broken = true;
        }
    }

    /** Makes a live broker's port refuse connections, or accept them again. */
    public void refuseConnections(int brokerId, boolean refuse) {
        if (refuse) {
            refusing.add(brokerId);
        } else {
            refusing.remove(brokerId);
        }
    }

    /** How many messages have been sent. */
    public long messages() {
        return messages;
    }

    private List<End> endsWhere(Predicate<End> test) {
        return ends.stream().filter(test).toList();
    }

    private long delayNanos() {
        return simulation.random().nextLong(maxDelayNanos);
    }

    private final class Host implements PeerTransport {
        final SimulatedPlatform platform;
        final int id;
        final long incarnation;
        final Map<Service, Function<PeerLink, PeerLink.Listener>> services = new EnumMap<>(Service.class);

        Host(SimulatedPlatform platform, int id, long incarnation) {
            this.platform = platform;
            this.id = id;
            this.incarnation = incarnation;
        }

        @Override
        public void serve(Service service, Function<PeerLink, PeerLink.Listener> acceptor) {
            services.put(service, acceptor);
        }

        @Override
        public Future<PeerLink> connect(
                BrokerInfo broker,
                Service service,
                Loop loop,
                int remoteLoop,
                Function<PeerLink, PeerLink.Listener> listener) {
            Promise<PeerLink> result = Promise.promise();
            loop.schedule(CONNECT_TIMEOUT_MS, () -> result.tryFail(new IOException("no answer")));
            simulation.at(simulation.nowNanos() + delayNanos(), () -> {
                if (platform.isDead()
                        || cuts.contains(new Path(id, broker.id()))
                        || cuts.contains(new Path(broker.id(), id))) {
                    return;
                }
                Host remote = hosts.get(broker.id());
                if (remote == null
                        || remote.platform.isDead()
                        || remote.incarnation != broker.incarnation()
                        || refusing.contains(broker.id())) {
                    loop.execute(() -> result.tryFail(new RefusedException("broker " + broker.id() + " refused")));
                    return;
                }
                Loop theirLoop = remoteLoop == CONTROL_LOOP
                        ? remote.platform.controlLoop()
                        : remote.platform.loops().get(remoteLoop);
                theirLoop.execute(() -> remote.accept(service, theirLoop, new End(this, loop), listener, result));
            });
            return result.future();
        }

        private void accept(
                Service service,
                Loop loop,
                End dialler,
                Function<PeerLink, PeerLink.Listener> diallersListener,
                Promise<PeerLink> result) {
            if (!services.containsKey(service) || dialler.host.platform.isDead()) {
                dialler.loop.execute(() -> result.tryFail(new IOException("no such service")));
                return;
            }
            End accepted = new End(this, loop);
            accepted.other = dialler;
            dialler.other = accepted;
            ends.add(accepted);
            ends.add(dialler);
            accepted.put(() -> {
                if (dialler.closed || result.future().isComplete()) {
                    result.tryFail(new IOException("closed during the handshake"));
                    dialler.close();
                } else {
                    dialler.listener = diallersListener.apply(dialler);
                    result.complete(dialler);
                }
            });
            accepted.listener = services.get(service).apply(accepted);
        }
    }

    private final class End implements PeerLink {
        final Host host;
        final Loop loop;
        /** What this end has sent, as tasks for the other end's loop. */
        final ArrayDeque<Runnable> onTheWire = new ArrayDeque<>();

        End other;
        Listener listener;
        boolean closed;
        boolean broken;
        boolean transmitting;

        End(Host host, Loop loop) {
            this.host = host;
            this.loop = loop;
        }

        @Override
        public int brokerId() {
            return other.host.id;
        }

        @Override
        public long incarnation() {
            return other.host.incarnation;
        }

        @Override
        public short version() {
            return 0;
        }

        @Override
        public Loop loop() {
            return loop;
        }

        @Override
        public void send(int type, Message message) {
            ByteBuf bytes = encode(message);
            if (!closed && !broken) {
                messages++;
                put(() -> other.receive(type, bytes));
            }
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                put(other::close);
                loop.execute(() -> {
                    if (listener != null) {
                        listener.onClosed();
                    }
                });
            }
        }

        private void receive(int type, ByteBuf bytes) {
            if (!closed) {
                listener.onMessage(type, bytes);
            }
        }

        private void put(Runnable arrival) {
            onTheWire.add(arrival);
            transmit();
        }

        private void transmit() {
            if (transmitting) {
                return;
            }
            transmitting = true;
            simulation.at(simulation.nowNanos() + delayNanos(), () -> {
                transmitting = false;
                if (!cuts.contains(new Path(host.id, other.host.id))) {
                    onTheWire.forEach(other.loop::execute);
                    onTheWire.clear();
                    if (closed) {
                        ends.remove(this);
                    }
                }
            });
        }

        private ByteBuf encode(Message message) {
            MessageWriter writer = MessageWriter.takingOverRecords(host.platform.allocator());
            message.write(writer, version());
            ByteBuf bytes = Unpooled.buffer((int) writer.sizeInBytes());
            writer.drainTo(
                    part -> {
                        bytes.writeBytes(part);
                        part.release();
                    },
                    records -> bytes.writeBytes(readAndRelease(records)));
            return bytes;
        }

        private static ByteBuffer readAndRelease(Records records) {
            FileRange range = (FileRange) records;
            ByteBuffer bytes = ByteBuffer.allocate(range.sizeInBytes());
            try {
                range.file().read(bytes, range.position());
                return bytes.flip();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                range.release();
            }
        }
    }
}
