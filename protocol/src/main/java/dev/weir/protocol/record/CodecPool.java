package dev.weir.protocol.record;

import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;

/**
 * The idle codecs of one kind, shared by all threads. A native context costs more to make than a small batch does to
 * decode, and a thread-local one would leak with its thread.
 */
final class CodecPool {
    private final Queue<Codec> idle =
            new ArrayBlockingQueue<>(2 * Runtime.getRuntime().availableProcessors());
    private final Compression compression;

    CodecPool(Compression compression) {
        this.compression = compression;
    }

    Codec borrow() {
        Codec codec = idle.poll();
        if (codec != null) {
            return codec;
        }
        return switch (compression) {
            case NONE -> new PlainCodec();
            case GZIP -> new GzipCodec();
            case SNAPPY -> new SnappyCodec();
            case LZ4 -> new Lz4Codec();
            case ZSTD -> new ZstdCodec();
        };
    }

    void giveBack(Codec codec) {
        if (!idle.offer(codec)) {
            codec.close();
        }
    }
}
