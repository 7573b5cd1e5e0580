package dev.weir.broker.api.produce;

import dev.weir.broker.config.TopicConfig;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.record.BatchValidator;
import dev.weir.protocol.record.Compression;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;

/** Turns a producer's batch into the one that its topic stores. Refusals are {@link ApiException}s. */
final class BatchIntake {
    private BatchIntake() {}

    /** The batch itself, or a copy if the topic wants another codec. Either way, the caller releases it. */
    static ByteBuf accept(ByteBuf batch, TopicConfig config, long nowMs) {
        BatchValidator validator = new BatchValidator(
                config.maxMessageBytes(),
                config.maxDecompressedMessageBytes(),
                config.compacts(),
                config.logAppendTime(),
                config.messageTimestampBeforeMaxMs(),
                config.messageTimestampAfterMaxMs());
        validator.validate(batch, nowMs);
        Compression sent = RecordBatch.compression(batch, batch.readerIndex());
        Compression wanted = switch (config.compressionType()) {
            case PRODUCER -> sent;
            case UNCOMPRESSED -> Compression.NONE;
            case GZIP -> Compression.GZIP;
            case SNAPPY -> Compression.SNAPPY;
            case LZ4 -> Compression.LZ4;
            case ZSTD -> Compression.ZSTD;
        };
        if (wanted == sent) {
            checkFitsSegment(batch, config);
            return batch.retain();
        }
        ByteBuf converted = wanted.recompress(batch, batch.readerIndex(), config.compressionLevel());
        try {
            validator.checkSize(converted);
            checkFitsSegment(converted, config);
            return converted.retain();
        } finally {
            converted.release();
        }
    }

    private static void checkFitsSegment(ByteBuf batch, TopicConfig config) {
        if (batch.readableBytes() > config.segmentBytes()) {
            throw new ApiException(
                    ErrorCode.RECORD_LIST_TOO_LARGE,
                    "The batch has " + batch.readableBytes() + " bytes, and segment.bytes is " + config.segmentBytes());
        }
    }
}
