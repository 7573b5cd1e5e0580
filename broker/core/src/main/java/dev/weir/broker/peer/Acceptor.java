package dev.weir.broker.peer;

import dev.weir.broker.network.FramedChannel;
import dev.weir.broker.peer.Handshake.Role;
import dev.weir.broker.runtime.Loop;
import io.netty.buffer.ByteBuf;
import org.jboss.logging.Logger;

/** The side of a {@link Handshake} that has sent its challenge and awaits the proof, on its channel's loop. */
final class Acceptor implements FramedChannel.Protocol {
    private static final Logger LOG = Logger.getLogger(Acceptor.class);

    private final FramedChannel channel;
    private final Handshake handshake;
    private final Runnable onProved;
    private final Loop.Timer timeout;

    Acceptor(FramedChannel channel, Handshake handshake, Runnable onProved) {
        this.channel = channel;
        this.handshake = handshake;
        this.onProved = onProved;
        this.timeout = channel.loop().schedule(Handshake.TIMEOUT_MS, channel::close);
    }

    @Override
    public boolean onFrame(ByteBuf frame) {
        if (handshake.proves(Role.DIALLER, frame)) {
            timeout.cancel();
            onProved.run();
        } else {
            LOG.warnf(
                    "Refused %s, which claims to be a broker but lacks the cluster's secret", channel.remoteAddress());
            channel.close();
        }
        return true;
    }

    @Override
    public void onError(Throwable cause) {
        channel.close();
    }

    @Override
    public void onClosed() {
        timeout.cancel();
    }
}
