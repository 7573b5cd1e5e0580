package dev.weir.broker.api.group;

import static dev.weir.broker.metadata.ViewBuilder.partition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.broker.api.InProcessClient;
import dev.weir.broker.api.ScriptedCluster;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.FindCoordinatorRequest;
import dev.weir.protocol.message.FindCoordinatorResponse;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FindCoordinatorTest {
    private final SimulatedPlatform platform = new SimulatedPlatform(1, 1);
    private final ScriptedCluster cluster = new ScriptedCluster(platform);
    private final InProcessClient client = new InProcessClient(platform);

    @BeforeEach
    void register() {
        client.register(
                ApiKey.FIND_COORDINATOR, FindCoordinatorRequest.class, new FindCoordinatorHandler(cluster, cluster));
    }

    @Test
    void theFirstRequestCreatesTheTopicAndIsAnsweredWithItsLeader() {
        assertThat(ask(new FindCoordinatorRequest().key("g"), 0))
                .isEqualTo(
                        new FindCoordinatorResponse().nodeId(0).host("broker-0").port(9092));
    }

    @Test
    void withoutAControllerTheClientIsToldToTryAgain() {
        cluster.controllerIsAway = true;

        assertThat(ask(new FindCoordinatorRequest().key("g"), 3).errorCode)
                .isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE.code());
    }

    @Test
    void groupsMapToPartitionsAsInKafka() {
        cluster.next.brokers(1).topic(TopicState.CONSUMER_OFFSETS, partition(0), partition(1), partition(2));
        cluster.publish();
        // Their hashes are 99, 97, Integer.MIN_VALUE, -1008770331 and 98.
        List<String> groups = List.of("c", "a", "polygenelubricants", "orders", "b");

        assertThat(ask(new FindCoordinatorRequest().coordinatorKeys(groups), 4).coordinators)
                .extracting(found -> found.key, found -> found.nodeId, found -> ErrorCode.forCode(found.errorCode))
                .containsExactly(
                        tuple("c", 0, ErrorCode.NONE),
                        tuple("a", 1, ErrorCode.NONE),
                        tuple("polygenelubricants", 0, ErrorCode.NONE),
                        tuple("orders", 0, ErrorCode.NONE),
                        tuple("b", -1, ErrorCode.COORDINATOR_NOT_AVAILABLE));
    }

    @Test
    void aTransactionalProducerIsToldWhyItCannotGoOn() {
        FindCoordinatorResponse response =
                ask(new FindCoordinatorRequest().key("tx").keyType((byte) 1), 3);

        assertThat(ErrorCode.forCode(response.errorCode).retriable()).isFalse();
        assertThat(response.errorMessage).contains("does not support transactions");
        assertThat(cluster.view().topics()).isEmpty();
    }

    private FindCoordinatorResponse ask(FindCoordinatorRequest request, int version) {
        return platform.simulation().await(client.send(request, version));
    }
}
