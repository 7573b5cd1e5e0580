package dev.weir.broker.api.fetch;

import static dev.weir.broker.api.RecordsFixture.ANSWER_MEMORY_BYTES;
import static dev.weir.broker.api.RecordsFixture.TOPIC;
import static dev.weir.broker.metadata.ViewBuilder.partition;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.api.RecordsFixture;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.FetchRequest;
import dev.weir.protocol.message.FetchRequest.FetchPartition;
import dev.weir.protocol.message.FetchRequest.FetchTopic;
import dev.weir.protocol.message.FetchResponse;
import dev.weir.protocol.message.ListOffsetsRequest;
import dev.weir.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import dev.weir.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import dev.weir.protocol.message.ListOffsetsResponse;
import dev.weir.protocol.record.Compression;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fetches of two partitions, one on the connection's loop and one on another. */
class FetchTest {
    private static final int VALUE_BYTES = 10_000;
    private static final int BATCH_BYTES = VALUE_BYTES + 72;
    private static final int MAX_WAIT_MS = 5000;

    private final RecordsFixture broker = new RecordsFixture();

    @BeforeEach
    void createTopic() {
        broker.cluster.next.topic(TOPIC, partition(0), partition(0));
        broker.publish();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aCommitOnEitherLoopEndsTheWait(int loop) {
        Future<FetchResponse> answer = broker.send(fetch());
        broker.settle();
        assertThat(answer.isComplete()).isFalse();
        write(broker.partitionOn(loop));
        broker.settle();
        assertThat(sizes(answer.result()).get(broker.partitionOn(loop))).isEqualTo(BATCH_BYTES);
    }

    @Test
    void aCommitIsNoticedAtWhicheverStepOfTheFetchItComes() {
        int elsewhere = broker.partitionOn(1);
        for (int steps = 0; steps < 40; steps++) {
            FetchRequest request = fetch();
            request.topics.getFirst().partitions.get(elsewhere).fetchOffset(steps);
            broker.send(broker.produce(VALUE_BYTES, Compression.NONE, elsewhere));
            for (int i = 0; i < steps / 2; i++) {
                broker.simulation.step();
            }
            Future<FetchResponse> answer = broker.send(request);
            broker.settle();
            assertThat(answer.isComplete()).as("after %d steps", steps / 2).isTrue();
        }
    }

    @Test
    void theBytesOfAllLoopsCountTowardsTheMinimum() {
        Future<FetchResponse> answer = broker.send(fetch().minBytes(2 * BATCH_BYTES));
        write(0);
        broker.settle();
        assertThat(answer.isComplete()).isFalse();
        write(1);
        broker.settle();
        assertThat(sizes(answer.result())).containsExactly(BATCH_BYTES, BATCH_BYTES);
    }

    @Test
    void whatThereIsComesWhenTheWaitEnds() {
        write(1);
        Future<FetchResponse> answer = broker.send(fetch().minBytes(2 * BATCH_BYTES));
        broker.runFor(MAX_WAIT_MS - 1);
        assertThat(answer.isComplete()).isFalse();
        broker.settle();
        assertThat(sizes(answer.result())).containsExactly(0, BATCH_BYTES);
    }

    @Test
    void onlyTheFirstBatchMayPassTheLimit() {
        write(0, 0, 1, 1);
        assertThat(sizes(broker.ask(fetch().maxBytes(1)))).containsExactly(BATCH_BYTES, 0);
        assertThat(sizes(broker.ask(fetch().maxBytes(4 * BATCH_BYTES - 1))))
                .containsExactly(2 * BATCH_BYTES, BATCH_BYTES);
    }

    @Test
    void aNewLeaderShowsNoEndUntilItsWatermarkHasReachedAllThatItInherited() {
        leadFirstPartition(1, 0, 1);
        broker.ask(broker.produce(VALUE_BYTES, Compression.NONE, 0).acks((short) 1));
        assertThat(latest().offset).isZero();
        assertThat(sizes(broker.ask(fetch().maxWaitMs(0))).getFirst()).isZero();

        leadFirstPartition(2, 0, 1);
        assertThat(latest().errorCode).isEqualTo(ErrorCode.OFFSET_NOT_AVAILABLE.code());
        assertThat(shownWatermark()).isEqualTo(-1);

        leadFirstPartition(3, 0);
        assertThat(latest().offset).isEqualTo(1);
        assertThat(shownWatermark()).isEqualTo(1);
    }

    @Test
    void aPartitionThatGoesAwayEndsTheWait() {
        Future<FetchResponse> answer = broker.send(fetch());
        broker.settle();
        broker.cluster.next.withoutTopic(TOPIC);
        broker.publish();
        assertThat(answer.result().responses.getFirst().partitions)
                .extracting(data -> ErrorCode.forCode(data.errorCode))
                .contains(ErrorCode.NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void fetchesThatRunTogetherShareTheMemoryForAnswers() {
        write(new int[100]);
        List<Future<FetchResponse>> answers = Stream.generate(() -> broker.<FetchResponse>send(fetch()))
                .limit(4)
                .toList();
        broker.settle();
        List<Integer> sizes = answers.stream()
                .map(answer -> sizes(answer.result()).getFirst())
                .toList();
        assertThat(sizes).allMatch(bytes -> bytes > 0);
        assertThat(sizes.stream().mapToInt(bytes -> bytes).sum()).isLessThanOrEqualTo(ANSWER_MEMORY_BYTES);
        assertThat(broker.answerMemory.usedBytes()).isZero();
    }

    @Test
    void aFetchMakesProgressWhileUnreadAnswersHoldAllTheMemory() {
        write(new int[100]);
        broker.answerMemory.take(2 * ANSWER_MEMORY_BYTES);
        assertThat(sizes(broker.ask(fetch())).getFirst()).isBetween(BATCH_BYTES, 64 << 10);
    }

    @Test
    void whatConsumersReadIsCountedByTopic() {
        write(0, 1, 1);
        broker.ask(fetch());
        broker.ask(fetch().maxBytes(1));
        assertThat(broker.metric("weir_topic_bytes_out_total[orders]")).isEqualTo(4 * BATCH_BYTES);
    }

    /** Its follower, broker 1, never says a word. */
    private void leadFirstPartition(int epoch, Integer... isr) {
        PartitionState state = new PartitionState(
                List.of(0, 1),
                List.of(0, 0),
                List.of(isr),
                List.of(),
                0,
                ViewBuilder.INCARNATION,
                epoch,
                epoch,
                1,
                List.of(),
                List.of());
        broker.cluster.next.topic(TOPIC, state, partition(0));
        broker.publish();
    }

    private ListOffsetsResponse.ListOffsetsPartitionResponse latest() {
        ListOffsetsTopic topic =
                new ListOffsetsTopic().name(TOPIC).partitions(List.of(new ListOffsetsPartition().timestamp(-1)));
        ListOffsetsResponse response =
                broker.ask(new ListOffsetsRequest().replicaId(-1).topics(List.of(topic)));
        return response.topics.getFirst().partitions.getFirst();
    }

    private long shownWatermark() {
        FetchResponse response = broker.ask(fetch().maxWaitMs(0));
        return response.responses.getFirst().partitions.getFirst().highWatermark;
    }

    private void write(int... partitions) {
        broker.ask(broker.produce(VALUE_BYTES, Compression.NONE, partitions));
    }

    private static FetchRequest fetch() {
        FetchTopic topic = new FetchTopic().topicId(ViewBuilder.topicId(TOPIC));
        for (int index = 0; index < 2; index++) {
            topic.partitions.add(new FetchPartition().partition(index).partitionMaxBytes(1 << 20));
        }
        FetchRequest request = new FetchRequest().minBytes(1).maxWaitMs(MAX_WAIT_MS);
        request.topics.add(topic);
        return request;
    }

    private static List<Integer> sizes(FetchResponse response) {
        return response.responses.getFirst().partitions.stream()
                .map(data -> data.records.sizeInBytes())
                .toList();
    }
}
