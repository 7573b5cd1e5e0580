package dev.weir.broker.peer;

import dev.weir.broker.network.BadRequestException;
import dev.weir.broker.network.FramedChannel;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.MalformedMessageException;
import dev.weir.protocol.Message;
import dev.weir.protocol.MessageWriter;
import io.netty.buffer.ByteBuf;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A link whose handshake is done. Each frame is an int16 message type and the message. */
final class SocketLink implements PeerLink, FramedChannel.Protocol {
    private static final Logger LOG = Logger.getLogger(SocketLink.class);

    private final FramedChannel channel;
    private final int brokerId;
    private final long incarnation;
    private final short version;
    private @Nullable Listener listener;

    SocketLink(FramedChannel channel, int brokerId, long incarnation, short version) {
        this.channel = channel;
        this.brokerId = brokerId;
        this.incarnation = incarnation;
        this.version = version;
    }

    void open(Function<PeerLink, Listener> newListener) {
        // Peers bound what they send each other, and must not wait behind clients for memory.
        channel.limitFrames(new MemoryBudget(Long.MAX_VALUE), Integer.MAX_VALUE - Integer.BYTES);
        channel.speak(this);
        listener = newListener.apply(this);
    }

    @Override
    public int brokerId() {
        return brokerId;
    }

    @Override
    public long incarnation() {
        return incarnation;
    }

    @Override
    public short version() {
        return version;
    }

    @Override
    public Loop loop() {
        return channel.loop();
    }

    @Override
    public void send(int type, Message message) {
        MessageWriter out = channel.out();
        out.beginFrame();
        out.writeInt16((short) type);
        message.write(out, version);
        out.endFrame();
    }

    @Override
    public void close() {
        channel.flushAndClose();
    }

    @Override
    public boolean onFrame(ByteBuf frame) {
        if (listener != null) {
            listener.onMessage(frame.readShort(), frame);
        }
        return true;
    }

    @Override
    public void onError(Throwable cause) {
        channel.close();
        if (cause instanceof MalformedMessageException
                || cause instanceof BadRequestException
                || cause instanceof ApiException
                || cause instanceof IllegalArgumentException) {
            LOG.warnf(cause, "Closing a link with broker %d", brokerId);
        } else {
            // Not a bad message but a fault of ours, which may have left a replica half changed. The loop halts on it.
            loop().execute(() -> {
                throw new IllegalStateException("A message from broker " + brokerId + " could not be handled", cause);
            });
        }
    }

    @Override
    public void onClosed() {
        channel.close();
        if (listener != null) {
            loop().execute(listener::onClosed);
        }
    }
}
