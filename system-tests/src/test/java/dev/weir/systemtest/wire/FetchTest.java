package dev.weir.systemtest.wire;

import static dev.weir.systemtest.fixture.Batches.NOW_MS;
import static dev.weir.systemtest.fixture.Requests.BY_NAME;
import static dev.weir.systemtest.fixture.Requests.partitionFrom;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.Wire;
import dev.weir.systemtest.fixture.WirePartition;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FetchTest {
    private static final int FOREVER_MS = Integer.MAX_VALUE;

    private final Broker broker = Shared.broker();
    private final String topic = Topics.create(broker, 3);

    @AutoClose
    private final Wire wire = broker.connect();

    @AutoClose
    private final WirePartition first = new WirePartition(broker, topic, 0);

    @AutoClose
    private final WirePartition second = new WirePartition(broker, topic, 1);

    @AutoClose
    private final WirePartition third = new WirePartition(broker, topic, 2);

    @Test
    void givesEmptyRecordsAndNeverNull() {
        List<PartitionData> answers = fetch(request(
                partitionFrom(0, 0),
                partitionFrom(1, 5),
                partitionFrom(2, 0).setCurrentLeaderEpoch(1_000_000),
                partitionFrom(9, 0)));

        assertThat(answers)
                .extracting(answer -> Errors.forCode(answer.errorCode()))
                .containsExactlyInAnyOrder(
                        Errors.NONE,
                        Errors.OFFSET_OUT_OF_RANGE,
                        Errors.UNKNOWN_LEADER_EPOCH,
                        Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(answers)
                .allSatisfy(answer -> assertThat(answer.records().sizeInBytes()).isZero());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 3})
    void givesTheWatermarkStableOffsetAndLogStartWithOrWithoutRecords(long offset) {
        first.append(Batches.of("a", "b", "c"));
        wire.call(Requests.deleteRecords(topic, 0, 1));

        assertThat(first.fetch(first.fetchRequest(offset)))
                .returns(3L, PartitionData::highWatermark)
                .returns(3L, PartitionData::lastStableOffset)
                .returns(1L, PartitionData::logStartOffset);
    }

    @Test
    void letsOnlyTheFirstPartitionWithRecordsExceedTheLimitsByOneBatch() {
        for (WirePartition partition : List.of(second, third)) {
            partition.append(Batches.of("a", "b"));
            partition.append(Batches.of("c"));
        }
        var smallAnswer = request(partitionFrom(0, 0), partitionFrom(1, 0), partitionFrom(2, 0))
                .setMaxBytes(1);
        var smallPartitions = request(
                partitionFrom(0, 0).setPartitionMaxBytes(1),
                partitionFrom(1, 0).setPartitionMaxBytes(1),
                partitionFrom(2, 0).setPartitionMaxBytes(1));

        for (var request : List.of(smallAnswer, smallPartitions)) {
            assertThat(values(fetch(request))).containsExactly(List.of(), List.of("a", "b"), List.of());
        }
    }

    @Test
    void staysWithinTheLimitsWhereBatchesFit() {
        int batchBytes = Batches.of("a").sizeInBytes();
        for (String value : List.of("a", "b", "c")) {
            List.of(first, second, third).forEach(partition -> partition.append(Batches.of(value)));
        }

        List.of(first, second, third).forEach(WirePartition::readAtOnce);

        var request = request(
                        partitionFrom(0, 0).setPartitionMaxBytes(2 * batchBytes),
                        partitionFrom(1, 0),
                        partitionFrom(2, 0))
                .setMaxBytes(6 * batchBytes);

        assertThat(values(fetch(request))).containsExactly(List.of("a", "b"), List.of("a", "b", "c"), List.of("a"));
    }

    @Test
    void waitsForMinBytesAcrossPartitions() {
        int batchBytes = Batches.of("a").sizeInBytes();
        wire.send(
                request(partitionFrom(0, 0), partitionFrom(1, 0))
                        .setMinBytes(2 * batchBytes)
                        .setMaxWaitMs(FOREVER_MS),
                BY_NAME);

        first.append(Batches.of("a"));
        assertThat(first.values()).containsExactly("a");
        assertThat(wire.hasAnswer()).isFalse();
        second.append(Batches.of("b"));

        assertThat(values(partitions(wire.receive()))).containsExactly(List.of("a"), List.of("b"));
    }

    @Test
    void givesWhatThereIsAfterMaxWait() {
        first.append(Batches.of("a"));

        assertThat(values(fetch(request(partitionFrom(0, 0), partitionFrom(1, 0))
                        .setMinBytes(1 << 20)
                        .setMaxWaitMs(50))))
                .containsExactly(List.of("a"), List.of());
    }

    @Test
    void doesNotWaitPastTheEnd() {
        var answer = first.fetch(first.fetchRequest(1).setMinBytes(1).setMaxWaitMs(FOREVER_MS));

        assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
    }

    @Test
    void endsAWaitWhenItsTopicIsDeleted() {
        wire.send(first.fetchRequest(0).setMinBytes(1).setMaxWaitMs(FOREVER_MS), BY_NAME);
        try (Admin admin = broker.admin()) {
            Await.result(admin.deleteTopics(List.of(topic)).all());
        }

        assertThat(Errors.forCode(partitions(wire.receive()).getFirst().errorCode()))
                .isIn(Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void includesInAnIncrementalFetchOnlyAddedAndChangedPartitions() {
        FetchResponseData full =
                wire.call(request(partitionFrom(0, 0), partitionFrom(1, 0)).setSessionEpoch(0), BY_NAME);
        int session = full.sessionId();
        assertThat(session).isNotZero();

        assertThat(fetch(new FetchRequestData().setSessionId(session).setSessionEpoch(1)))
                .isEmpty();
        assertThat(fetch(request(partitionFrom(2, 0)).setSessionId(session).setSessionEpoch(2)))
                .extracting(PartitionData::partitionIndex)
                .containsExactly(2);

        // The fetch is already at the new end, so only the watermark is news.
        second.append(Batches.of("a"));
        assertThat(fetch(request(partitionFrom(1, 1)).setSessionId(session).setSessionEpoch(3)))
                .extracting(PartitionData::partitionIndex, PartitionData::highWatermark)
                .containsExactly(tuple(1, 1L));
    }

    @ParameterizedTest
    @EnumSource
    void findsTheFirstRecordAtOrAfterATime(CompressionType codec) {
        first.append(Batches.timed(codec, 10, 50, 20));
        first.append(Batches.timed(codec, 5, 30));
        first.append(Batches.timed(codec, 40, 70, 60));

        Map<Integer, List<Long>> offsetAndTime = Map.of(
                0, List.of(0L, 10L),
                10, List.of(0L, 10L),
                20, List.of(1L, 50L),
                50, List.of(1L, 50L),
                51, List.of(6L, 70L),
                70, List.of(6L, 70L));
        offsetAndTime.forEach((time, expected) -> {
            var found = first.search(NOW_MS + time);
            assertThat(List.of(found.offset(), found.timestamp() - NOW_MS))
                    .as("at %d", time)
                    .isEqualTo(expected);
        });
    }

    @Test
    void findsNothingAfterTheLastTime() {
        first.append(Batches.of("a"));

        for (WirePartition partition : List.of(first, second)) {
            var found = partition.search(NOW_MS + 1);
            assertThat(List.of(found.offset(), found.timestamp())).containsExactly(-1L, -1L);
        }
    }

    private FetchRequestData request(FetchPartition... partitions) {
        return Requests.fetch(topic, Uuid.ZERO_UUID, partitions);
    }

    private List<PartitionData> fetch(FetchRequestData request) {
        return partitions(wire.call(request, BY_NAME));
    }

    private static List<PartitionData> partitions(FetchResponseData answer) {
        assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.NONE);
        return answer.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }

    private static List<List<String>> values(List<PartitionData> answers) {
        return answers.stream()
                .map(answer -> Batches.values((MemoryRecords) answer.records()))
                .toList();
    }
}
