package dev.weir.client.producer;

import dev.weir.client.Header;
import dev.weir.protocol.record.BatchBuilder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record whose key and value have been serialized. */
final class Encoded {
    /** The most that a record's own numbers take, and that a header's two lengths take. */
    private static final int RECORD_OVERHEAD_BYTES = 36;

    private static final int HEADER_OVERHEAD_BYTES = 10;

    final String topic;
    final int partition;
    final long timestamp;
    final byte @Nullable [] key;
    final byte @Nullable [] value;
    /** At least what it will take in a batch. */
    final long bytes;

    private final List<Header> headers;

    Encoded(ProducerRecord<?, ?> record, long timestamp, byte @Nullable [] key, byte @Nullable [] value) {
        this.topic = record.topic();
        this.partition = record.partition();
        this.timestamp = timestamp;
        this.key = key;
        this.value = value;
        this.headers = record.headers();
        this.bytes = RECORD_OVERHEAD_BYTES + length(key) + length(value) + (headers.isEmpty() ? 0 : sizeOf(headers));
    }

    void appendTo(BatchBuilder batch) {
        if (headers.isEmpty()) {
            batch.append(timestamp, key, value);
            return;
        }
        List<dev.weir.protocol.record.Header> wrapped = new ArrayList<>(headers.size());
        for (Header header : headers) {
            wrapped.add(new dev.weir.protocol.record.Header(header.key(), wrap(header.value())));
        }
        batch.append(timestamp, wrap(key), wrap(value), wrapped);
    }

    private static long sizeOf(List<Header> headers) {
        long size = 0;
        for (Header header : headers) {
            size += HEADER_OVERHEAD_BYTES + length(header.value()) + ByteBufUtil.utf8Bytes(header.key());
        }
        return size;
    }

    private static long length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    private static @Nullable ByteBuf wrap(byte @Nullable [] bytes) {
        return bytes == null ? null : Unpooled.wrappedBuffer(bytes);
    }
}
