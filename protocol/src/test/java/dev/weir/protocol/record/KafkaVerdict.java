package dev.weir.protocol.record;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.ProduceRequest;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.PrimitiveRef;
import org.apache.kafka.storage.internals.log.AppendOrigin;
import org.apache.kafka.storage.internals.log.LogValidator;
import org.apache.kafka.storage.internals.log.RecordValidationException;

/**
 * What Kafka's own validators make of a produced batch. Its log checks the base offset and the size as well, which this
 * leaves out.
 *
 * @param offenders the indexes of the records that it names
 * @param stored the batch as it would be stored, or null
 */
record KafkaVerdict(Errors error, List<Integer> offenders, ByteBuffer stored) {

    static KafkaVerdict of(byte[] batch, short produceVersion, BatchValidator rules) {
        MemoryRecords records = MemoryRecords.readableRecords(ByteBuffer.wrap(batch.clone()));
        try {
            ProduceRequest.validateRecords(produceVersion, records);
            records.firstBatch().ensureValid();
            CompressionType codec = records.firstBatch().compressionType();
            LogValidator validator = new LogValidator(
                    records,
                    new TopicPartition("t", 0),
                    new StoppedTime(),
                    codec,
                    org.apache.kafka.common.compress.Compression.of(codec).build(),
                    rules.needsKeys(),
                    RecordBatch.MAGIC,
                    rules.logAppendTime() ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME,
                    rules.maxPastMs(),
                    rules.maxFutureMs(),
                    -1,
                    AppendOrigin.CLIENT,
                    rules.maxRecordBytes());
            MemoryRecords stored = validator
                    .validateMessagesAndAssignOffsets(
                            PrimitiveRef.ofLong(0), new NoMetrics(), BufferSupplier.NO_CACHING)
                    .validatedRecords();
            return new KafkaVerdict(Errors.NONE, List.of(), stored.buffer());
        } catch (RecordValidationException e) {
            List<Integer> offenders =
                    e.recordErrors().stream().map(error -> error.batchIndex).toList();
            return new KafkaVerdict(Errors.forException(e.invalidException()), offenders, null);
        } catch (RuntimeException e) {
            return new KafkaVerdict(Errors.forException(e), List.of(), null);
        }
    }

    private static final class StoppedTime implements Time {
        @Override
        public long milliseconds() {
            return Batches.NOW_MS;
        }

        @Override
        public long nanoseconds() {
            return 0;
        }

        @Override
        public void sleep(long ms) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void waitObject(Object lock, Supplier<Boolean> condition, long deadlineMs) {
            throw new UnsupportedOperationException();
        }
    }

    private static final class NoMetrics implements LogValidator.MetricsRecorder {
        @Override
        public void recordInvalidMagic() {}

        @Override
        public void recordInvalidOffset() {}

        @Override
        public void recordInvalidSequence() {}

        @Override
        public void recordInvalidChecksums() {}

        @Override
        public void recordNoKeyCompactedTopic() {}
    }
}
