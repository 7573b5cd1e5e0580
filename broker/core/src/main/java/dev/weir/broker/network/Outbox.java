package dev.weir.broker.network;

import dev.weir.broker.disk.FileRange;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.protocol.MessageWriter;
import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One socket's outgoing frames, on its loop: gathered in a writer, sent together, and counted until they are gone. */
final class Outbox {
    private final Channel channel;
    private final MemoryBudget budget;
    private final Runnable onSent;
    private final MessageWriter writer;
    private final Consumer<ByteBuf> addBuffer = this::addBuffer;
    private final Consumer<Records> addRange = this::addRange;

    /** The newest part, held back so that it alone needs a promise. */
    private @Nullable Object lastPart;

    private long flushBufferBytes;
    private long unsentBytes;

    /** @param onSent runs when bytes that the socket could not take at once have left */
    Outbox(Channel channel, MemoryBudget budget, Runnable onSent) {
        this.channel = channel;
        this.budget = budget;
        this.onSent = onSent;
        this.writer = MessageWriter.takingOverRecords(channel.alloc());
    }

    MessageWriter writer() {
        return writer;
    }

    long unsentBytes() {
        return unsentBytes + writer.sizeInBytes();
    }

    /** Sends all that was written, or releases it if the socket is closed, and returns its size. */
    long flush() {
        long bytes = writer.sizeInBytes();
        if (bytes == 0 || !channel.isActive()) {
            writer.discard();
            return 0;
        }
        flushBufferBytes = 0;
        try {
            writer.drainTo(addBuffer, addRange);
        } catch (RuntimeException e) {
            add(null);
            throw e;
        }
        ChannelFuture sent = channel.writeAndFlush(lastPart);
        lastPart = null;
        if (!sent.isDone()) {
            awaitSocket(sent, bytes, flushBufferBytes);
        }
        return bytes;
    }

    private void awaitSocket(ChannelFuture sent, long bytes, long bufferBytes) {
        unsentBytes += bytes;
        budget.take(bufferBytes);
        sent.addListener(_ -> {
            unsentBytes -= bytes;
            budget.giveBack(bufferBytes);
            onSent.run();
        });
    }

    private void addBuffer(ByteBuf buffer) {
        flushBufferBytes += buffer.readableBytes();
        add(buffer);
    }

    private void addRange(Records records) {
        add(RecordsRegion.carry((FileRange) records, channel));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close through the pipeline.
    private void add(@Nullable Object part) {
        if (lastPart != null) {
            channel.write(lastPart, channel.voidPromise());
        }
        lastPart = part;
    }
}
