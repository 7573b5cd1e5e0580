package dev.weir.broker.log;

import static dev.weir.broker.log.StoreRig.ORDERS;
import static dev.weir.broker.log.StoreRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Batches here take 1,070 bytes, so ten fill a segment. */
class RetentionTest {
    private static final long HOUR_MS = 3_600_000;

    private final StoreRig rig = new StoreRig(1);

    private StoreRig.Log open(Map<String, String> topicSettings) {
        rig.settings.put("log.retention.check.interval.ms", "1000");
        rig.topicSettings.put("internal.segment.bytes", "11000");
        rig.topicSettings.putAll(topicSettings);
        rig.start();
        return rig.open(ORDERS);
    }

    private void appendNow(StoreRig.Log log, int batches) {
        IntStream.range(0, batches).forEach(_ -> log.append(Batches.ofSize(1000, rig.platform.wallMillis())));
    }

    private void commitAndWait(StoreRig.Log log, long offset) {
        log.run(opened -> opened.markCommitted(offset));
        rig.simulation.runFor(3000);
    }

    @Test
    void oldSegmentsGoButNeverUncommittedOnes() throws IOException {
        StoreRig.Log log = open(Map.of("retention.ms", "" + HOUR_MS));
        appendNow(log, 20);
        rig.platform.jumpWallClock(2 * HOUR_MS);
        appendNow(log, 5);

        commitAndWait(log, 19);
        assertThat(log.startOffset()).isEqualTo(10);
        commitAndWait(log, 25);
        assertThat(log.startOffset()).isEqualTo(20);
        assertRefused(ErrorCode.OFFSET_OUT_OF_RANGE, () -> log.read(19, 25, 1000, true));

        rig.platform.jumpWallClock(2 * HOUR_MS);
        commitAndWait(log, 25);
        assertThat(rig.namesIn(log.folder(), ".log")).isEmpty();
        assertThat(log.get(PartitionLog::sizeInBytes)).isZero();
        rig.losePower();
        rig.start();
        assertThat(rig.open(ORDERS).append(Batches.at(1)).baseOffset()).isEqualTo(25);
    }

    @Test
    void sizeRetentionKeepsAtLeastTheLimit() throws IOException {
        StoreRig.Log log = open(Map.of("retention.bytes", "12000"));
        appendNow(log, 40);

        commitAndWait(log, 40);

        assertThat(log.startOffset()).isEqualTo(20);
        assertThat(log.get(PartitionLog::sizeInBytes)).isEqualTo(20 * 1070);
        assertThat(rig.namesIn(log.folder(), ".log")).hasSize(2);
    }

    @Test
    void aTopicThatOnlyCompactsKeepsEverything() {
        StoreRig.Log log = open(Map.of("cleanup.policy", "compact", "retention.ms", "1", "retention.bytes", "1"));
        log.fill(40, 1000);

        commitAndWait(log, 40);

        assertThat(log.baseOffsets()).hasSize(40);
    }

    @Test
    void aLogKeepsEverythingUntilItsConfigurationIsKnown() throws IOException {
        StoreRig.Log log = open(Map.of("retention.ms", "-1"));
        log.fill(40, 1000);
        commitAndWait(log, 40);

        rig.restartCleanly();
        rig.simulation.runFor(5000);

        assertThat(rig.open(ORDERS).baseOffsets()).hasSize(40);
    }

    @Test
    void deletedRecordsAreHiddenAtOnceAndForGood() throws IOException {
        StoreRig.Log log = open(Map.of());
        appendNow(log, 30);

        Future<Void> saved = log.get(opened -> opened.advanceStartOffset(15));
        assertRefused(ErrorCode.OFFSET_OUT_OF_RANGE, () -> log.read(14, 30, 1000, true));
        rig.simulation.await(saved);
        rig.losePower();
        rig.start();

        assertThat(rig.open(ORDERS).baseOffsets()).hasSize(15).startsWith(15L);
        assertThat(rig.namesIn(log.folder(), ".log")).hasSize(2);
    }

    @Test
    void segmentsRollByAgeAndJitterSpreadsThem() throws IOException {
        open(Map.of("segment.ms", "" + HOUR_MS, "segment.jitter.ms", "" + HOUR_MS / 2));
        List<StoreRig.Log> logs = rig.openPartitions(40);
        List<Integer> rolled = new ArrayList<>();
        for (long minutes : new long[] {0, 29, 16, 16}) {
            rig.platform.jumpWallClock(minutes * 60_000);
            logs.forEach(log -> appendNow(log, 1));
            rig.simulation.runFor(1500);
            int count = 0;
            for (StoreRig.Log log : logs) {
                count += rig.namesIn(log.folder(), ".log").size() - 1;
            }
            rolled.add(count);
        }
        assertThat(rolled).startsWith(0, 0).endsWith(40);
        assertThat(rolled.get(2)).isBetween(5, 35);
    }
}
