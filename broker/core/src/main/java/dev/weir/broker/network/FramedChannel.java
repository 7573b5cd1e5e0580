package dev.weir.broker.network;

import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.protocol.MessageWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * A socket as a stream of size-prefixed frames each way, for clients and peers alike. It belongs to one loop. Frames
 * written during a round of that loop leave in one write call, and the socket is read only while frames are taken.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close through the pipeline.
public final class FramedChannel extends ChannelInboundHandlerAdapter {
    private static final int READS_PER_ROUND = 4;

    /** What speaks over the channel. It is called on the channel's loop, and what it throws ends in {@link #onError}. */
    public interface Protocol {
        /**
         * Offers the next frame, which is valid until this returns. A frame that is declined is offered again after
         * {@link FramedChannel#resume()}.
         */
        boolean onFrame(ByteBuf frame);

        /** The last chance to write before this round's frames leave. */
        default void beforeFlush() {}

        /** The channel reads no more. The protocol decides when to close it. */
        void onError(Throwable cause);

        void onClosed();
    }

    private final Channel channel;
    private final FrameReader reader;
    private final Outbox outbox;
    private final Runnable flushTask = this::flush;

    @SuppressWarnings("UnnecessaryLambda") // It is passed on after every read, so it is made once.
    private final Runnable resumeOnLoop = () -> loop().execute(this::resumeAfterWait);

    private LoopSockets home;
    private @Nullable Protocol protocol;

    private boolean flushQueued;
    private boolean delivering;
    private boolean waitingForMemory;
    private boolean inputEnded;
    private boolean closeWhenSent;
    private long readNanos;
    private long progressNanos;

    FramedChannel(Channel channel, LoopSockets home, MemoryBudget requests, MemoryBudget answers, int maxFrameBytes) {
        this.channel = channel;
        this.home = home;
        this.reader = new FrameReader(channel.alloc(), requests, maxFrameBytes);
        this.outbox = new Outbox(channel, answers, this::onSent);
        this.progressNanos = home.clock().monotonicNanos();
        channel.config().setRecvByteBufAllocator(new Windows().maxMessagesPerRead(READS_PER_ROUND));
    }

    public void speak(Protocol next) {
        protocol = next;
    }

    public Loop loop() {
        return home.loop();
    }

    public String remoteAddress() {
        return channel.remoteAddress() instanceof InetSocketAddress remote
                ? remote.getAddress().getHostAddress()
                : "unknown";
    }

    /** Changes the largest frame accepted, and the budget that unfinished frames are charged to. */
    public void limitFrames(MemoryBudget budget, int maxFrameBytes) {
        reader.limit(budget, maxFrameBytes);
    }

    /** Where to write whole frames, which takes over any records in them. They leave at the end of this round. */
    public MessageWriter out() {
        flushSoon();
        return outbox.writer();
    }

    /** Has {@link Protocol#beforeFlush} called at the end of this round. */
    public void flushSoon() {
        if (!flushQueued) {
            flushQueued = true;
            loop().execute(flushTask);
        }
    }

    public void close() {
        endInput();
        channel.close();
    }

    /** Closes at the end of this round, after one try at sending what is written. */
    public void flushAndClose() {
        endInput();
        flushSoon();
        loop().execute(channel::close);
    }

    /** Takes no more frames, and closes once what is written has left. */
    public void closeWhenSent() {
        endInput();
        closeWhenSent = true;
        flushSoon();
    }

    /** Offers the waiting frames, and goes on reading if all are taken. */
    public void resume() {
        if (delivering || inputEnded || protocol == null) {
            return;
        }
        delivering = true;
        try {
            ByteBuf frame = reader.peek();
            while (frame != null && protocol.onFrame(frame) && !inputEnded) {
                reader.skip();
                frame = reader.peek();
            }
            if (frame == null && !channel.isActive()) {
                inputEnded = true;
            } else if (!inputEnded && !waitingForMemory) {
                boolean wantsMore = reader.settle(resumeOnLoop);
                waitingForMemory = !wantsMore && frame == null;
                channel.config().setAutoRead(wantsMore);
            }
        } catch (RuntimeException e) {
            endInput();
            protocol.onError(e);
        } finally {
            delivering = false;
            if (inputEnded) {
                reader.clear();
            }
        }
    }

    long unsentBytes() {
        return outbox.unsentBytes();
    }

    /** When the last bytes arrived. */
    long readNanos() {
        return readNanos;
    }

    /** When bytes last arrived or left, or the channel last had to wait for us. */
    long progressNanos() {
        return progressNanos;
    }

    /** Whether any bytes have arrived that were not yet taken as a frame. */
    boolean holdsInput() {
        return reader.holdsBytes();
    }

    /** Whether part of a frame is here, and only the other end keeps us from the rest. */
    boolean awaitsRestOfFrame() {
        return reader.holdsBytes() && channel.config().isAutoRead();
    }

    /** Whether its unfinished frame is the one that may go past the budget, and so keeps others waiting. */
    boolean overdraws() {
        return reader.overdraws();
    }

    /** Moves to another loop while nothing is in flight either way, and then runs the task there. */
    void moveTo(LoopSockets destination, Runnable then) {
        if (destination.equals(home)) {
            then.run();
            return;
        }
        // Let the read in progress finish on this loop first.
        loop().execute(() -> channel.deregister().addListener(_ -> {
            home = destination;
            destination.loop().eventLoop().register(channel).addListener(registered -> {
                if (registered.isSuccess() && channel.isActive()) {
                    then.run();
                    resume();
                }
            });
        }));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (inputEnded) {
            bytes.release();
            return;
        }
        readNanos = home.clock().monotonicNanos();
        progressNanos = readNanos;
        home.countReceived(bytes.readableBytes());
        reader.received(bytes, home.readBuffer());
        resume();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        // Whole frames that are still waiting are served all the same: with acks=0, a producer sends and hangs up.
        resume();
        if (protocol != null) {
            protocol.onClosed();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (protocol != null && !(cause instanceof IOException)) {
            endInput();
            protocol.onError(cause);
        }
        channel.close();
    }

    private void endInput() {
        inputEnded = true;
        channel.config().setAutoRead(false);
        if (!delivering) {
            reader.clear();
        }
    }

    private void resumeAfterWait() {
        waitingForMemory = false;
        progressNanos = home.clock().monotonicNanos();
        resume();
    }

    private void flush() {
        try {
            if (protocol != null) {
                protocol.beforeFlush();
            }
            flushQueued = false;
            home.countSent(outbox.flush());
            afterSending();
        } catch (RuntimeException e) {
            flushQueued = false;
            outbox.writer().discard();
            channel.pipeline().fireExceptionCaught(e);
        }
    }

    private void onSent() {
        progressNanos = home.clock().monotonicNanos();
        afterSending();
    }

    private void afterSending() {
        if (closeWhenSent && outbox.unsentBytes() == 0) {
            channel.close();
        } else if (reader.holdsBytes()) {
            resume();
        }
    }

    /** Has Netty read into the memory that the frame reader names. */
    private final class Windows extends DefaultMaxMessagesRecvByteBufAllocator {
        @Override
        public ExtendedHandle newHandle() {
            return new MaxMessageHandle() {
                @Override
                public ByteBuf allocate(ByteBufAllocator allocator) {
                    return reader.window(home.readBuffer());
                }

                @Override
                public int guess() {
                    return 0;
                }
            };
        }
    }
}
