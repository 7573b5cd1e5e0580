package dev.weir.broker.api.produce;

import static dev.weir.broker.api.RecordsFixture.TOPIC;
import static dev.weir.broker.metadata.ViewBuilder.partition;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.weir.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.api.RecordsFixture;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.ProduceResponse;
import dev.weir.protocol.record.Compression;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProduceTest {
    private final RecordsFixture broker = new RecordsFixture();

    @Test
    void onlyTheBatchesThatAreNotCommittedInTimeTimeOut() {
        startWithASilentFollowerOfPartitions0And1();
        Future<ProduceResponse> answer =
                broker.send(broker.produce(10, Compression.NONE, 0, 1, 2, 3).timeoutMs(1000));
        broker.runFor(999);
        assertThat(answer.isComplete()).isFalse();
        broker.runFor(202);
        assertThat(errors(answer.result())).containsExactly(REQUEST_TIMED_OUT, REQUEST_TIMED_OUT, NONE, NONE);
    }

    @Test
    void eachRequestHasItsOwnTimeout() {
        startWithASilentFollowerOfPartitions0And1();
        Future<ProduceResponse> patient =
                broker.send(broker.produce(10, Compression.NONE, 0, 1).timeoutMs(Integer.MAX_VALUE));
        Future<ProduceResponse> hasty =
                broker.send(broker.produce(10, Compression.NONE, 0, 1).timeoutMs(-1));
        assertThat(errors(broker.await(hasty))).containsOnly(REQUEST_TIMED_OUT);
        assertThat(patient.isComplete()).isFalse();

        // This settles the appends of both, the hasty one's for the first time.
        broker.cluster.next.withoutTopic(TOPIC);
        broker.publish();
        assertThat(errors(patient.result())).containsOnly(NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void aPartitionTakesBatchesAsSoonAsItCanBeFound() {
        broker.cluster.next.topic(TOPIC, partition(0), partition(0));
        broker.cluster.publish(); // the loops have yet to hear of it
        assertThat(errors(broker.ask(broker.produce(10, Compression.NONE, 0, 1))))
                .containsExactly(NONE, NONE);
    }

    @Test
    void aSmallRequestCannotBeDecompressedIntoAllTheMemory() {
        broker.cluster.next.topic(new TopicState(
                TOPIC, ViewBuilder.topicId(TOPIC), Map.of("compression.type", "uncompressed"), List.of(partition(0))));
        broker.publish();
        List<ErrorCode> errors = errors(broker.ask(broker.produce(1_000_000, Compression.GZIP, new int[50])));
        assertThat(errors.subList(0, 34)).containsOnly(NONE);
        assertThat(errors.subList(34, 50)).containsOnly(REQUEST_TIMED_OUT);
        assertThat(broker.partition(0).highWatermark()).isEqualTo(34);
    }

    private void startWithASilentFollowerOfPartitions0And1() {
        broker.cluster.next.brokers(1).topic(TOPIC, partition(0, 1), partition(0, 1), partition(0), partition(0));
        broker.publish();
    }

    private static List<ErrorCode> errors(ProduceResponse response) {
        return response.responses.getFirst().partitionResponses.stream()
                .map(answer -> ErrorCode.forCode(answer.errorCode))
                .toList();
    }
}
