package dev.weir.client.internal;

import dev.weir.protocol.MalformedMessageException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.vertx.core.Handler;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a socket's bytes into size-prefixed frames. Once a frame's size is known, the socket is read straight into a
 * buffer of that size, so that large answers are not copied. It belongs to the channel's event loop.
 */
final class FrameDecoder extends ChannelInboundHandlerAdapter {
    /** Far above any real answer, and below what the first bytes of an HTTP or TLS reply would claim. */
    private static final int MAX_FRAME_BYTES = 256 << 20;

    private static final int READ_BYTES = 16 * 1024;
    private static final int READS_PER_ROUND = 8;

    private final Handler<ByteBuf> frames;
    private final Handler<Throwable> ended;
    private int size;
    private int sizeBytesRead;
    private @Nullable ByteBuf unfinished;
    /** The part of the unfinished frame that the socket was last asked to fill. */
    private @Nullable ByteBuf window;

    private boolean failed;

    /** The first handler releases the frames that it gets. */
    FrameDecoder(Handler<ByteBuf> frames, Handler<Throwable> ended) {
        this.frames = frames;
        this.ended = ended;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        context.channel().config().setRecvByteBufAllocator(new Windows().maxMessagesPerRead(READS_PER_ROUND));
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by content.
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        try {
            if (bytes == window && unfinished != null) {
                unfinished.writerIndex(unfinished.writerIndex() + bytes.readableBytes());
                deliverIfWhole(unfinished);
                return;
            }
            while (bytes.isReadable() && !failed) {
                if (unfinished == null) {
                    readSize(bytes);
                } else {
                    deliverIfWhole(
                            unfinished.writeBytes(bytes, Math.min(bytes.readableBytes(), unfinished.writableBytes())));
                }
            }
        } finally {
            window = null;
            bytes.release();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (unfinished != null) {
            unfinished.release();
            unfinished = null;
        }
        ended.handle(new IOException("the connection was closed"));
        context.fireChannelInactive();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        failed = true;
        ended.handle(cause);
    }

    private void readSize(ByteBuf bytes) {
        size = size << 8 | bytes.readUnsignedByte();
        if (++sizeBytesRead < Integer.BYTES) {
            return;
        }
        sizeBytesRead = 0;
        if (size < Integer.BYTES || size > MAX_FRAME_BYTES) {
            throw new MalformedMessageException("its answer is not in Kafka's plaintext protocol");
        }
        if (bytes.readableBytes() >= size) {
            frames.handle(bytes.readRetainedSlice(size));
        } else {
            unfinished = Memory.POOL.directBuffer(size, size);
        }
    }

    private void deliverIfWhole(ByteBuf frame) {
        if (!frame.isWritable()) {
            unfinished = null;
            frames.handle(frame);
        }
    }

    private final class Windows extends DefaultMaxMessagesRecvByteBufAllocator {
        @Override
        public ExtendedHandle newHandle() {
            return new MaxMessageHandle() {
                @Override
                public ByteBuf allocate(ByteBufAllocator allocator) {
                    if (unfinished == null) {
                        window = null;
                        return Memory.POOL.directBuffer(READ_BYTES);
                    }
                    window = unfinished
                            .slice(unfinished.writerIndex(), unfinished.writableBytes())
                            .retain()
                            .clear();
                    return window;
                }

                @Override
                public int guess() {
                    return READ_BYTES;
                }
            };
        }
    }
}
