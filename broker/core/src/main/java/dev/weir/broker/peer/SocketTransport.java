package dev.weir.broker.peer;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.network.FramedChannel;
import dev.weir.broker.network.Sockets;
import dev.weir.broker.network.Takeover;
import dev.weir.broker.peer.Handshake.Role;
import dev.weir.broker.peer.message.Challenge;
import dev.weir.broker.peer.message.Hello;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.broker.runtime.Platform;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.vertx.core.Future;
import java.net.ConnectException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** Peer links over TCP. They arrive on the clients' port, so that a broker needs only one. Safe on any thread. */
public final class SocketTransport implements PeerTransport, Takeover {
    private final Platform platform;
    private final Sockets sockets;
    private final String clusterId;
    private final BrokerInfo self;
    private final Supplier<byte[]> secret;
    private final MemoryBudget handshakeMemory = new MemoryBudget(Long.MAX_VALUE);
    private final Map<String, Function<PeerLink, PeerLink.Listener>> services = new ConcurrentHashMap<>();

    public SocketTransport(
            Platform platform, Sockets sockets, String clusterId, BrokerInfo self, Supplier<byte[]> secret) {
        this.platform = platform;
        this.sockets = sockets;
        this.clusterId = clusterId;
        this.self = self;
        this.secret = secret;
    }

    @Override
    public Future<PeerLink> connect(
            BrokerInfo broker,
            Service service,
            Loop loop,
            int remoteLoop,
            Function<PeerLink, PeerLink.Listener> listener) {
        Hello hello = new Hello()
                .lowestVersion(Handshake.LOWEST_VERSION)
                .highestVersion(Handshake.HIGHEST_VERSION)
                .clusterId(clusterId)
                .fromBroker(self.id())
                .fromIncarnation(self.incarnation())
                .toBroker(broker.id())
                .toIncarnation(broker.incarnation())
                .service(service.name())
                .loop(remoteLoop)
                .nonce(Handshake.nonce(platform.random()));
        Endpoint address = broker.peerEndpoint();
        return loop.call(() -> sockets.connect(address.host(), address.port(), loop, Handshake.TIMEOUT_MS)
                .recover(cause -> Future.failedFuture(
                        isRefusal(cause)
                                ? new RefusedException("Broker " + broker.id() + " refused to connect")
                                : cause))
                .compose(channel -> {
                    channel.limitFrames(handshakeMemory, Handshake.MAX_FRAME_BYTES);
                    return new Dialler(channel, secret.get(), hello, listener).start();
                }));
    }

    @Override
    public void serve(Service service, Function<PeerLink, PeerLink.Listener> acceptor) {
        services.put(service.name(), acceptor);
    }

    @Override
    public short marker() {
        return Handshake.MARKER;
    }

    @Override
    public void adopt(FramedChannel channel, ByteBuf firstFrame) {
        if (firstFrame.readableBytes() > Handshake.MAX_FRAME_BYTES) {
            channel.close();
            return;
        }
        byte[] helloAsSent = ByteBufUtil.getBytes(firstFrame);
        Hello hello = Hello.read(firstFrame, Handshake.LAYOUT);
        short version = (short) Math.min(hello.highestVersion, Handshake.HIGHEST_VERSION);
        Function<PeerLink, PeerLink.Listener> service = services.get(hello.service);
        if (!hello.clusterId.equals(clusterId)
                || hello.toBroker != self.id()
                || hello.toIncarnation != self.incarnation()) {
            Handshake.refuse(channel, "another broker, or another run of it, has its address", true);
        } else if (version < Math.max(hello.lowestVersion, Handshake.LOWEST_VERSION)) {
            Handshake.refuse(
                    channel,
                    "it speaks peer versions " + Handshake.LOWEST_VERSION + " to " + Handshake.HIGHEST_VERSION,
                    false);
        } else if (service == null || hello.loop < CONTROL_LOOP || hello.loop >= self.loops()) {
            Handshake.refuse(channel, "it has no such service or loop", false);
        } else {
            Challenge challenge = new Challenge().version(version).nonce(Handshake.nonce(platform.random()));
            Handshake handshake = new Handshake(secret.get(), helloAsSent, Handshake.bytesOf(challenge));
            Loop loop = hello.loop == CONTROL_LOOP
                    ? platform.controlLoop()
                    : platform.loops().get(hello.loop);
            Runnable open = () -> {
                Handshake.send(channel, handshake.proof(Role.ACCEPTOR));
                new SocketLink(channel, hello.fromBroker, hello.fromIncarnation, version).open(service);
            };
            channel.limitFrames(handshakeMemory, Handshake.MAX_FRAME_BYTES);
            channel.speak(new Acceptor(channel, handshake, () -> sockets.move(channel, loop, open)));
            Handshake.send(channel, challenge);
        }
    }

    /** Java has one exception type for refusals and time-outs alike, and only a refusal proves anything. */
    private static boolean isRefusal(Throwable cause) {
        return cause instanceof ConnectException
                && String.valueOf(cause.getMessage()).contains("refused");
    }
}
