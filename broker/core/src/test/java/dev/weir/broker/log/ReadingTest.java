package dev.weir.broker.log;

import static dev.weir.broker.log.StoreRig.ORDERS;
import static dev.weir.broker.log.StoreRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.disk.FileRange;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadingTest {
    private final StoreRig rig = new StoreRig(1);
    private StoreRig.Log log;

    @BeforeEach
    void openLog() {
        rig.start();
        log = rig.open(ORDERS);
    }

    private void goCold() throws IOException {
        rig.restartCleanly();
        log = rig.open(ORDERS);
    }

    private TimedOffset findByTime(long timestamp) {
        return log.await(opened -> opened.findByTime(timestamp, opened.endOffset()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsAreWholeBatchesWithinTheLimits(boolean cold) throws IOException {
        ByteBuf three = Batches.at(1, 2, 3);
        int size = three.readableBytes();
        IntStream.range(0, 4).forEach(_ -> log.append(three));
        if (cold) {
            goCold();
        }

        assertThat(Batches.baseOffsets(log.read(4, 12, 3 * size - 1, false))).containsExactly(3L, 6L);
        assertThat(Batches.baseOffsets(log.read(0, 8, 1000, false))).containsExactly(0L, 3L);
        assertThat(Batches.baseOffsets(log.read(4, 12, 1, true))).containsExactly(3L);
        assertThat(log.read(4, 12, size - 1, false)).isEmpty();
        assertThat(log.read(12, 12, 1000, true)).isEmpty();
        assertRefused(ErrorCode.OFFSET_OUT_OF_RANGE, () -> log.read(13, 20, 1000, true));
    }

    @Test
    void recentRecordsAreReadAtOnceEvenAfterTheyAreFlushed() throws IOException {
        log.fill(10, 1000);
        rig.simulation.runFor(1300);
        assertThat(rig.disk.size(log.file(0, ".log"))).isEqualTo(10_700);

        Future<Records> read = log.get(opened -> opened.read(2, 10, 1 << 20, true));

        assertThat(read.result()).isInstanceOf(BufferRecords.class);
        assertThat(read.result().sizeInBytes()).isEqualTo(8 * 1070);
        assertThat(log.<Long>get(opened -> opened.bytesBetween(2, 9))).isEqualTo(7 * 1070);
        read.result().release();
    }

    @Test
    void aLargeColdReadIsAFileRangeUnlessABufferIsAskedFor() throws IOException {
        log.fill(100, 1000);
        goCold();

        Records range = log.await(opened -> opened.read(0, 100, 1 << 20, true));
        ByteBuf buffer = log.await(opened -> opened.readIntoBuffer(0, 100, 1 << 20));

        assertThat(range).isInstanceOf(FileRange.class);
        assertThat(Unpooled.wrappedBuffer(Batches.bytesOf(range))).isEqualTo(buffer);
        range.release();
        buffer.release();
    }

    @Test
    void aSearchByTimeLooksInsideBatchesAndAmongUnorderedTimestamps() {
        assertThat(log.<TimedOffset>await(opened -> opened.findLargestTimestamp(0)))
                .isEqualTo(TimedOffset.NONE);
        log.append(Batches.at(10, 50, 20), 1);
        log.append(Batches.gzipped(30, 90, 70, 90), 2);
        log.append(Batches.at(60), 2);

        assertThat(findByTime(15)).isEqualTo(new TimedOffset(1, 50, 1));
        assertThat(findByTime(60)).isEqualTo(new TimedOffset(4, 90, 2));
        assertThat(findByTime(91)).isEqualTo(TimedOffset.NONE);
        assertThat(log.await(opened -> opened.findLargestTimestamp(8)).offset()).isEqualTo(4);
        assertThat(log.await(opened -> opened.findLargestTimestamp(3)).offset()).isEqualTo(1);

        log.await(opened -> opened.advanceStartOffset(7));
        assertThat(findByTime(0).offset()).isEqualTo(7);
        assertThat(log.await(opened -> opened.findLargestTimestamp(8)).timestamp())
                .isEqualTo(60);
    }

    @Test
    void indexesHaveKafkasFormats() throws IOException {
        log.fill(100, 1000);
        goCold();

        ByteBuffer offsets = ByteBuffer.allocate(24);
        ByteBuffer times = ByteBuffer.allocate(36);
        for (int offset = 31; offset < 100; offset += 31) {
            offsets.putInt(offset).putInt(offset * 1070);
            times.putLong(offset).putInt(offset);
        }
        assertThat(rig.disk.read(log.file(0, ".index"))).isEqualTo(offsets.array());
        assertThat(rig.disk.read(log.file(0, ".timeindex"))).isEqualTo(times.array());
    }

    @ParameterizedTest
    @ValueSource(strings = {".index", ".timeindex"})
    void noFlippedByteInAnIndexGivesAWrongAnswer(String suffix) throws IOException {
        log.fill(100, 1000);
        goCold();
        byte[] good = rig.disk.read(log.file(0, suffix));

        for (int position = 0; position < good.length; position++) {
            rig.disk.replace(log.file(0, suffix), good);
            rig.disk.flipByte(log.file(0, suffix), position);
            goCold();
            for (long offset = 5; offset < 100; offset += 10) {
                assertThat(findByTime(offset).offset()).isEqualTo(offset);
                assertThat(Batches.baseOffsets(log.read(offset, 100, 50_000, true)))
                        .isEqualTo(LongStream.range(offset, Math.min(100, offset + 46))
                                .boxed()
                                .toList());
            }
        }
        assertThat(rig.store.damaged()).isEmpty();
    }

    @Test
    void missingIndexesAreRebuiltOnceAScanIsLong() throws IOException {
        log.fill(300, 40_000);
        goCold();
        byte[] offsets = rig.disk.read(log.file(0, ".index"));
        byte[] times = rig.disk.read(log.file(0, ".timeindex"));
        rig.disk.delete(log.file(0, ".index"));
        rig.disk.delete(log.file(0, ".timeindex"));

        assertThat(Batches.baseOffsets(log.read(290, 300, 1, true))).containsExactly(290L);

        assertThat(rig.disk.read(log.file(0, ".index"))).isEqualTo(offsets);
        assertThat(rig.disk.read(log.file(0, ".timeindex"))).isEqualTo(times);
        assertThat(findByTime(280).offset()).isEqualTo(280);
    }
}
