package dev.weir.broker.api.admin;

import static dev.weir.broker.metadata.ViewBuilder.partition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.broker.api.ScriptedBroker;
import dev.weir.broker.api.Transactions;
import dev.weir.broker.config.ConfigEntry;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DeleteRecordsRequest;
import dev.weir.protocol.message.DeleteRecordsRequest.DeleteRecordsPartition;
import dev.weir.protocol.message.DeleteRecordsRequest.DeleteRecordsTopic;
import dev.weir.protocol.message.DeleteRecordsResponse;
import dev.weir.protocol.message.DeleteRecordsResponse.DeleteRecordsPartitionResult;
import dev.weir.protocol.message.DescribeClusterRequest;
import dev.weir.protocol.message.DescribeClusterResponse;
import dev.weir.protocol.message.DescribeConfigsRequest;
import dev.weir.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import dev.weir.protocol.message.DescribeConfigsResponse;
import dev.weir.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import dev.weir.protocol.message.DescribeLogDirsRequest;
import dev.weir.protocol.message.DescribeLogDirsRequest.DescribableLogDirTopic;
import dev.weir.protocol.message.DescribeLogDirsResponse;
import dev.weir.protocol.message.InitProducerIdRequest;
import dev.weir.protocol.message.InitProducerIdResponse;
import dev.weir.protocol.message.ListConfigResourcesRequest;
import dev.weir.protocol.message.ListConfigResourcesResponse;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AdminApisTest {
    private final ScriptedBroker broker = new AdminFixture();

    @BeforeEach
    void topics() {
        broker.cluster
                .next
                .brokers(1, 2)
                .topic("orders", partition(0), partition(0), partition(1))
                .topic("copied", partition(0, 1, 2))
                .topic(TopicState.CONSUMER_OFFSETS, partition(0))
                .topic(new TopicState(
                        "table", new UUID(1, 1), Map.of("cleanup.policy", "compact"), List.of(partition(0))));
        broker.publish();
    }

    @Test
    void defaultsThatDependOnTheClusterAreReportedAsNumbers() {
        assertThat(describe(ResourceTypes.TOPIC, "orders", "min.insync.replicas").configs)
                .extracting(entry -> entry.value, entry -> entry.configSource)
                .containsExactly(tuple("1", ConfigEntry.Source.DEFAULT.id()));
        assertThat(describe(ResourceTypes.TOPIC, "copied", "min.insync.replicas")
                        .configs
                        .getFirst()
                        .value)
                .isEqualTo("2");
        assertThat(describe(ResourceTypes.BROKER, "0", "default.replication.factor")
                        .configs
                        .getFirst()
                        .value)
                .isEqualTo("3");
    }

    @Test
    void eachResourceThatCannotBeDescribedSaysWhy() {
        assertThat(List.of(
                        describe(ResourceTypes.TOPIC, "missing"),
                        describe(ResourceTypes.TOPIC, "../x"),
                        describe(ResourceTypes.BROKER, "1"),
                        describe((byte) 3, "x")))
                .allSatisfy(result -> assertThat(result.errorMessage).isNotEmpty())
                .extracting(result -> ErrorCode.forCode(result.errorCode))
                .containsExactly(
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                        ErrorCode.INVALID_TOPIC_EXCEPTION,
                        ErrorCode.INVALID_REQUEST,
                        ErrorCode.INVALID_REQUEST);
    }

    @Test
    void configResourcesAreListedByType() {
        ListConfigResourcesRequest brokers =
                new ListConfigResourcesRequest().resourceTypes(List.of(ResourceTypes.BROKER));

        assertThat(broker.<ListConfigResourcesResponse>ask(brokers).configResources)
                .extracting(each -> each.resourceName)
                .containsExactly("0", "1", "2");
        assertThat(broker.<ListConfigResourcesResponse>ask(new ListConfigResourcesRequest()).configResources)
                .hasSize(7);
        assertThat(broker.<ListConfigResourcesResponse>ask(new ListConfigResourcesRequest(), 0).configResources)
                .isEmpty();
    }

    @Test
    void theDataFolderListsOnlyItsOwnReplicasWithTheirSizes() {
        broker.appendTo("orders", 10);

        DescribeLogDirsResponse response = broker.ask(new DescribeLogDirsRequest()
                .topics(List.of(new DescribableLogDirTopic().topic("orders").partitions(new int[] {2, 1, 0, 0}))));

        assertThat(response.results.getFirst().topics.getFirst().partitions)
                .extracting(each -> each.partitionIndex, each -> each.partitionSize > 0)
                .containsExactly(tuple(0, true), tuple(1, false));
        assertThat(broker.<DescribeLogDirsResponse>ask(new DescribeLogDirsRequest().topics(null))
                        .results
                        .getFirst()
                        .topics)
                .hasSize(4);
    }

    @Test
    void theDataFolderSaysWhetherItsOwnBrokerIsCordoned() {
        for (int brokerId : new int[] {1, 0}) {
            broker.cluster.next.dynamicConfig(brokerId, Map.of("cordoned.log.dirs", "*"));
            broker.publish();

            DescribeLogDirsResponse response = broker.ask(new DescribeLogDirsRequest());

            assertThat(response.results.getFirst().isCordoned).isEqualTo(brokerId == 0);
        }
    }

    @Test
    void fencedBrokersAreListedOnlyOnRequest() {
        broker.cluster.next.withoutBroker(1);
        broker.publish();

        assertThat(broker.<DescribeClusterResponse>ask(new DescribeClusterRequest()).brokers)
                .extracting(each -> each.brokerId)
                .containsExactly(0, 2);
        assertThat(broker.<DescribeClusterResponse>ask(new DescribeClusterRequest().includeFencedBrokers(true)).brokers)
                .extracting(each -> each.brokerId, each -> each.isFenced)
                .containsExactly(tuple(0, false), tuple(2, false), tuple(1, true));
    }

    @Test
    void recordsAreDeletedUpToTheWatermarkAndOnlyWhereThatIsAllowed() {
        broker.appendTo("orders", 10);

        assertThat(deleteRecords("orders", 0, 4).lowWatermark).isEqualTo(4);
        assertThat(deleteRecords("orders", 0, -1).lowWatermark).isEqualTo(10);
        assertThat(List.of(
                        deleteRecords("orders", 0, 11),
                        deleteRecords("orders", 2, 0),
                        deleteRecords("orders", 3, 0),
                        deleteRecords("table", 0, 0),
                        deleteRecords(TopicState.CONSUMER_OFFSETS, 0, 0)))
                .extracting(result -> ErrorCode.forCode(result.errorCode))
                .containsExactly(
                        ErrorCode.OFFSET_OUT_OF_RANGE,
                        ErrorCode.NOT_LEADER_OR_FOLLOWER,
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                        ErrorCode.POLICY_VIOLATION,
                        ErrorCode.INVALID_TOPIC_EXCEPTION);
    }

    @Test
    void everyIdempotentProducerGetsANewIdAndOthersAreRefused() {
        InitProducerIdResponse first = broker.ask(new InitProducerIdRequest().transactionalId(null));
        InitProducerIdResponse again = broker.ask(new InitProducerIdRequest()
                .transactionalId(null)
                .producerId(first.producerId)
                .producerEpoch((short) 0));

        assertThat(again).isEqualTo(new InitProducerIdResponse().producerId(first.producerId + 1));
        assertThat(initError(new InitProducerIdRequest().transactionalId(null).producerId(5)))
                .isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(initError(new InitProducerIdRequest().transactionalId("tx"))).isEqualTo(Transactions.REFUSAL);
        broker.cluster.controllerIsAway = true;
        assertThat(initError(new InitProducerIdRequest().transactionalId(null)).retriable())
                .isTrue();
    }

    private ErrorCode initError(InitProducerIdRequest request) {
        return ErrorCode.forCode(broker.<InitProducerIdResponse>ask(request).errorCode);
    }

    private DescribeConfigsResult describe(byte type, String name, String... keys) {
        DescribeConfigsResponse response = broker.ask(new DescribeConfigsRequest()
                .resources(List.of(new DescribeConfigsResource()
                        .resourceType(type)
                        .resourceName(name)
                        .configurationKeys(List.of(keys)))));
        return response.results.getFirst();
    }

    private DeleteRecordsPartitionResult deleteRecords(String topic, int partition, long offset) {
        DeleteRecordsResponse response = broker.ask(new DeleteRecordsRequest()
                .topics(List.of(new DeleteRecordsTopic()
                        .name(topic)
                        .partitions(List.of(new DeleteRecordsPartition()
                                .partitionIndex(partition)
                                .offset(offset))))));
        return response.topics.getFirst().partitions.getFirst();
    }
}
