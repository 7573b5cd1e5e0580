package dev.weir.broker.peer;

import dev.weir.broker.network.FramedChannel;
import dev.weir.broker.peer.Handshake.Role;
import dev.weir.broker.peer.message.Challenge;
import dev.weir.broker.peer.message.Hello;
import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.MessageWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The side of a {@link Handshake} that connects, on its channel's loop. */
final class Dialler implements FramedChannel.Protocol {
    private final FramedChannel channel;
    private final byte[] secret;
    private final Hello hello;
    private final Function<PeerLink, PeerLink.Listener> newListener;
    private final Promise<PeerLink> result = Promise.promise();
    private @Nullable Handshake handshake;
    private short version;

    Dialler(FramedChannel channel, byte[] secret, Hello hello, Function<PeerLink, PeerLink.Listener> newListener) {
        this.channel = channel;
        this.secret = secret;
        this.hello = hello;
        this.newListener = newListener;
    }

    Future<PeerLink> start() {
        MessageWriter out = channel.out();
        out.beginFrame();
        out.writeInt16(Handshake.MARKER);
        hello.write(out, Handshake.LAYOUT);
        out.endFrame();
        channel.speak(this);
        channel.resume();
        Loop.Timer timeout = channel.loop()
                .schedule(Handshake.TIMEOUT_MS, () -> fail("did not answer within " + Handshake.TIMEOUT_MS + " ms"));
        return result.future().andThen(_ -> timeout.cancel());
    }

    @Override
    public boolean onFrame(ByteBuf frame) {
        if (handshake == null) {
            onChallenge(frame);
        } else if (handshake.proves(Role.ACCEPTOR, frame)) {
            SocketLink link = new SocketLink(channel, hello.toBroker, hello.toIncarnation, version);
            link.open(newListener);
            result.complete(link);
        } else {
            fail("does not know the cluster's secret");
        }
        return true;
    }

    @Override
    public void onError(Throwable cause) {
        result.tryFail(cause);
        channel.close();
    }

    @Override
    public void onClosed() {
        fail("closed the connection during the handshake");
    }

    private void onChallenge(ByteBuf frame) {
        byte[] asSent = ByteBufUtil.getBytes(frame);
        Challenge challenge = Challenge.read(frame, Handshake.LAYOUT);
        if (challenge.wrongBroker) {
            onError(new PeerTransport.RefusedException("Broker " + hello.toBroker + " is gone: " + challenge.refusal));
        } else if (challenge.refusal != null) {
            fail("refused the link: " + challenge.refusal);
        } else {
            version = challenge.version;
            handshake = new Handshake(secret, Handshake.bytesOf(hello), asSent);
            Handshake.send(channel, handshake.proof(Role.DIALLER));
        }
    }

    private void fail(String whatItDid) {
        onError(new IOException("Broker " + hello.toBroker + " " + whatItDid));
    }
}
