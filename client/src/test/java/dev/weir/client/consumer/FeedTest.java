package dev.weir.client.consumer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.FetchResponse;
import dev.weir.protocol.record.BatchBuilder;
import dev.weir.protocol.record.RecordBatch;
import dev.weir.protocol.record.RecordReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FeedTest {
    private final ByteBuf log = Unpooled.buffer();
    private final Feed feed = new Feed(new TopicPartition("topic", 0));

    @Test
    void leavesOutMarkersAndAbortedRecordsButMovesPastThem() {
        append(0, transactional(7));
        append(1, transactional(8));
        append(2, transactional(7).control());
        append(3, transactional(7));
        append(4, transactional(7).control());
        var abort = new FetchResponse.AbortedTransaction().producerId(7).firstOffset(0);
        feed.seek(0);
        feed.add(Chunk.of(log, List.of(abort), true));

        assertThat(drain()).containsExactly(1L, 3L);
        assertThat(feed.position()).isEqualTo(5);
        assertThat(log.refCnt()).isOne();
    }

    @Test
    void stopsBeforeABatchThatFailsItsChecksum() {
        append(0, plain());
        append(1, plain());
        log.setByte(log.writerIndex() - 2, 'y');
        feed.seek(0);
        feed.add(Chunk.of(log, List.of(), true));

        assertThatThrownBy(this::drain).hasMessage("The batch fails its checksum");
        assertThat(feed.position()).isEqualTo(1);
    }

    @Test
    void fetchesAgainFromABatchThatWasCutShort() {
        append(10, plain());
        append(11, plain());
        feed.seek(10);
        feed.add(Chunk.of(log.writerIndex(log.writerIndex() - 1), List.of(), true));

        assertThat(drain()).containsExactly(10L);
        assertThat(feed.fetchOffset()).isEqualTo(11);
    }

    private List<Long> drain() {
        List<Long> offsets = new ArrayList<>();
        for (RecordReader record = feed.peek(); record != null; record = feed.peek()) {
            offsets.add(record.offset());
            feed.take(record.offset());
        }
        return offsets;
    }

    private static BatchBuilder plain() {
        return new BatchBuilder(UnpooledByteBufAllocator.DEFAULT);
    }

    private static BatchBuilder transactional(long producer) {
        return plain().producer(producer, (short) 0, 0).transactional();
    }

    private void append(long offset, BatchBuilder builder) {
        ByteBuf batch = builder.append(0, null, new byte[] {'x'}).build();
        RecordBatch.setBaseOffset(batch, 0, offset);
        log.writeBytes(batch);
        batch.release();
    }
}
