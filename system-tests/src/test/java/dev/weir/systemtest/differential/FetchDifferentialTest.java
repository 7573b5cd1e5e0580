package dev.weir.systemtest.differential;

import static dev.weir.systemtest.fixture.Batches.NOW_MS;
import static dev.weir.systemtest.fixture.Differential.versions;
import static dev.weir.systemtest.fixture.Requests.at;
import static dev.weir.systemtest.fixture.Requests.partitionFrom;

import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Differential;
import dev.weir.systemtest.fixture.Requests;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.ForgottenTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Partition 0 holds offsets 0 to 7 in three batches, of which offset 0 is deleted; 1 holds one record; 2 is empty. */
class FetchDifferentialTest {
    @AutoClose
    private final Differential both = new Differential();

    private final String topic = both.createTopic(3, Map.of());

    @BeforeEach
    void fill() {
        produce(0, Batches.timed(CompressionType.NONE, 10, 50, 20));
        produce(0, Batches.timed(CompressionType.GZIP, 5, 30));
        produce(0, Batches.timed(CompressionType.LZ4, 40, 70, 70));
        produce(1, Batches.of("a"));
        both.awaitReadableAtOnce(topic);
        both.assertSame("deleting", 2, Requests.deleteRecords(topic, 0, 1));
    }

    @Test
    void offsets() {
        versions(ApiKeys.FETCH).forEach(version -> {
            for (long offset : new long[] {-1, 0, 1, 3, 4, 8, 9}) {
                both.assertSame("from " + offset, version, side -> fetch(side, partitionFrom(0, offset)));
            }
            both.assertSame(
                    "all", version, side -> fetch(side, partitionFrom(0, 1), partitionFrom(1, 0), partitionFrom(2, 0)));
            both.assertSame(
                    "committed",
                    version,
                    side -> fetch(side, partitionFrom(0, 1), partitionFrom(2, 0))
                            .setIsolationLevel((byte) 1));
            both.assertSame(
                    "after a wait",
                    version,
                    side -> fetch(side, partitionFrom(2, 0)).setMinBytes(1).setMaxWaitMs(5));
            both.assertSame("twice", version, side -> fetch(side, partitionFrom(0, 1), partitionFrom(0, 5)));
            both.assertSame(
                    "from a rack",
                    version,
                    side -> fetch(side, partitionFrom(0, 1)).setRackId("elsewhere"));
            both.assertSame("nothing", version, new FetchRequestData());
        });
    }

    @Test
    void limits() {
        versions(ApiKeys.FETCH).forEach(version -> {
            for (int limit : new int[] {0, 1, 120}) {
                both.assertSame(
                        "at most " + limit,
                        version,
                        side -> fetch(side, partitionFrom(2, 0), partitionFrom(0, 1), partitionFrom(1, 0))
                                .setMaxBytes(limit));
                both.assertSame(
                        "at most " + limit + " each",
                        version,
                        side -> fetch(
                                side,
                                partitionFrom(0, 1).setPartitionMaxBytes(limit),
                                partitionFrom(1, 0).setPartitionMaxBytes(limit)));
            }
        });
    }

    @Test
    void errors() {
        versions(ApiKeys.FETCH).forEach(version -> {
            both.assertSame(
                    "a missing topic",
                    version,
                    side -> Requests.fetch("missing", side.topicId("missing"), partitionFrom(0, 0)));
            both.assertSame(
                    "missing partitions",
                    version,
                    side -> fetch(side, partitionFrom(-1, 0), partitionFrom(3, 0), partitionFrom(1, 0)));
            both.assertSame(
                    "an error ends the wait",
                    version,
                    side -> fetch(side, partitionFrom(2, 0), partitionFrom(1, 9))
                            .setMinBytes(1)
                            .setMaxWaitMs(Integer.MAX_VALUE));
            for (int epoch : new int[] {0, 1_000_000}) {
                both.assertSame(
                        "in epoch " + epoch,
                        version,
                        side -> fetch(side, partitionFrom(0, 1).setCurrentLeaderEpoch(epoch)));
                if (version >= 12) {
                    for (long offset : new long[] {0, 4, 20}) {
                        both.assertSame(
                                "from %d after epoch %d".formatted(offset, epoch),
                                version,
                                side -> fetch(side, partitionFrom(0, offset).setLastFetchedEpoch(epoch)));
                    }
                }
            }
        });
    }

    @Test
    void sessions() {
        versions(ApiKeys.FETCH).filter(version -> version >= 7).forEach(version -> {
            Map<Differential.Side, Integer> ids = new HashMap<>();
            both.assertSameAnswer("opening", version, side -> {
                FetchResponseData answer = side.wire()
                        .call(
                                fetch(side, partitionFrom(0, 8), partitionFrom(1, 0))
                                        .setSessionEpoch(0),
                                version);
                ids.put(side, answer.sessionId());
                return answer;
            });
            List<Step> steps = List.of(
                    new Step("the same again", 1, _ -> new FetchRequestData()),
                    new Step("moving on", 2, side -> fetch(side, partitionFrom(1, 1))),
                    new Step("adding", 3, side -> fetch(side, partitionFrom(2, 0), partitionFrom(7, 0))),
                    new Step("an error repeats", 4, _ -> new FetchRequestData()),
                    new Step(
                            "forgetting",
                            5,
                            side -> new FetchRequestData()
                                    .setForgottenTopicsData(List.of(new ForgottenTopic()
                                            .setTopic(topic)
                                            .setTopicId(side.topicId(topic))
                                            .setPartitions(List.of(7))))),
                    new Step("a repeated epoch", 5, _ -> new FetchRequestData()),
                    new Step("going back", 6, side -> fetch(side, partitionFrom(0, 5))),
                    new Step("closing", -1, side -> fetch(side, partitionFrom(2, 0))),
                    new Step("after closing", 7, _ -> new FetchRequestData()));
            for (Step step : steps) {
                both.assertSame(
                        step.what(),
                        version,
                        side -> step.request()
                                .apply(side)
                                .setSessionId(ids.get(side))
                                .setSessionEpoch(step.epoch()));
            }
        });
    }

    @Test
    void listOffsets() {
        versions(ApiKeys.LIST_OFFSETS).forEach(version -> {
            LongStream special = LongStream.rangeClosed(-8, 0);
            LongStream times = LongStream.of(5, 11, 50, 51, 70, 71).map(ms -> NOW_MS + ms);
            LongStream.concat(special, times)
                    .forEach(time -> both.assertSame(
                            "at " + (time > 0 ? time - NOW_MS : time),
                            version,
                            Requests.listOffsets(topic, at(0, time), at(1, time), at(2, time))));
            both.assertSame("a missing topic", version, Requests.listOffsets("missing", at(0, -1)));
            both.assertSame("missing partitions", version, Requests.listOffsets(topic, at(-1, -1), at(3, -1)));
            both.assertSame("twice", version, Requests.listOffsets(topic, at(0, -1), at(0, -2), at(1, -1)));
            both.assertSame(
                    "a later epoch",
                    version,
                    Requests.listOffsets(topic, at(0, -1).setCurrentLeaderEpoch(1_000_000)));
            both.assertSame(
                    "for debugging",
                    version,
                    Requests.listOffsets(topic, at(0, -1)).setReplicaId(-2));
            if (version >= 2) {
                both.assertSame(
                        "committed",
                        version,
                        Requests.listOffsets(topic, at(0, -1)).setIsolationLevel((byte) 1));
            }
        });
    }

    @Test
    void offsetForLeaderEpoch() {
        versions(ApiKeys.OFFSET_FOR_LEADER_EPOCH).forEach(version -> {
            for (int partition : new int[] {0, 2, 3}) {
                for (int epoch : new int[] {-1, 0, 1_000_000}) {
                    String what = "partition %d, epoch %d".formatted(partition, epoch);
                    both.assertSame(what, version, epochEnd(topic, partition, -1, epoch));
                    both.assertSame(what + " as current", version, epochEnd(topic, partition, epoch, 0));
                }
            }
            both.assertSame("a missing topic", version, epochEnd("missing", 0, -1, 0));
        });
    }

    @Test
    void deleteRecords() {
        versions(ApiKeys.DELETE_RECORDS).forEach(version -> {
            for (long offset : new long[] {-2, 0, version + 2L, 9}) {
                both.assertSame("before " + offset, version, Requests.deleteRecords(topic, 0, offset));
                both.assertSame("what is left", 4, side -> fetch(side, partitionFrom(0, version + 2L)));
            }
            both.assertSame("everything", version, Requests.deleteRecords(topic, 1, -1));
            both.assertSame("of nothing", version, Requests.deleteRecords(topic, 2, -1));
            both.assertSame("a missing partition", version, Requests.deleteRecords(topic, 3, 0));
            both.assertSame("a missing topic", version, Requests.deleteRecords("missing", 0, 0));
            both.assertSame(
                    "compacted",
                    version,
                    Requests.deleteRecords(both.createTopic(1, Map.of("cleanup.policy", "compact")), 0, 0));
        });
        // Not the largest timestamp: there Kafka names a deleted record, and Weir none.
        for (long time : new long[] {-2, -1, 0}) {
            both.assertSame("afterwards at " + time, 7, Requests.listOffsets(topic, at(0, time), at(1, time)));
        }
    }

    private void produce(int partition, MemoryRecords records) {
        both.assertSame("filling", Requests.BY_NAME, Requests.produce(topic, Uuid.ZERO_UUID, partition, records));
    }

    private FetchRequestData fetch(Differential.Side side, FetchPartition... partitions) {
        return Requests.fetch(topic, side.topicId(topic), partitions);
    }

    private static OffsetForLeaderEpochRequestData epochEnd(String topic, int partition, int currentEpoch, int epoch) {
        var request = new OffsetForLeaderEpochRequestData().setReplicaId(-1);
        request.topics()
                .add(new OffsetForLeaderTopic()
                        .setTopic(topic)
                        .setPartitions(List.of(new OffsetForLeaderPartition()
                                .setPartition(partition)
                                .setCurrentLeaderEpoch(currentEpoch)
                                .setLeaderEpoch(epoch))));
        return request;
    }

    private record Step(String what, int epoch, Function<Differential.Side, FetchRequestData> request) {}
}
