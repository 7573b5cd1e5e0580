package dev.weir.systemtest.differential;

import static dev.weir.systemtest.fixture.Differential.versions;
import static dev.weir.systemtest.fixture.Requests.TIMEOUT_MS;
import static dev.weir.systemtest.fixture.Shared.uniqueName;
import static dev.weir.systemtest.fixture.Topics.describe;

import dev.weir.systemtest.fixture.Differential;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Topics;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignablePartition;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignableTopic;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsAssignment;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableReplicaAssignment;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData.TopicPartitions;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData.ListPartitionReassignmentsTopics;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TopicsDifferentialTest {
    private static final Map<String, ?> NO_SETTINGS = Map.of();

    @AutoClose
    private final Differential both = new Differential();

    private final String topic = both.createTopic(2, NO_SETTINGS);

    @Test
    void createTopics() {
        versions(ApiKeys.CREATE_TOPICS).forEach(version -> {
            create("defaults", version, describe(uniqueName("new"), -1, -1, NO_SETTINGS));
            create(
                    "settings",
                    version,
                    describe(uniqueName("new"), 2, 1, Map.of("retention.ms", 5, "cleanup.policy", "compact, delete")));
            create("assigned", version, assigned(Map.of(0, List.of(1), 1, List.of(1))));
            create("existing", version, describe(topic, 1, 1, NO_SETTINGS));

            var checked = describe(uniqueName("checked"), 2, 1, NO_SETTINGS);
            both.assertSame("only checked", version, Topics.request(checked).setValidateOnly(true));
            both.assertSame(
                    "so not created", 12, Requests.metadata(checked.name()).setAllowAutoTopicCreation(false));

            String twice = uniqueName("twice");
            create(
                    "twice",
                    version,
                    describe(twice, 1, 1, NO_SETTINGS),
                    describe(twice, 2, 1, NO_SETTINGS),
                    describe(uniqueName("new"), 1, 1, NO_SETTINGS));
        });
    }

    @Test
    void createBadTopics() {
        String dotted = uniqueName("dot.ted");
        create("with a dot", 7, describe(dotted, 1, 1, NO_SETTINGS));
        versions(ApiKeys.CREATE_TOPICS).forEach(version -> {
            for (String name :
                    List.of("", ".", "..", "../x", "x".repeat(250), "__cluster_metadata", dotted.replace('.', '_'))) {
                create("named " + name, version, describe(name, 1, 1, NO_SETTINGS));
            }
            for (int count : new int[] {-2, 0, 2}) {
                create(count + " copies", version, describe("bad", 1, count, NO_SETTINGS));
            }
            for (int count : new int[] {-2, 0, Integer.MAX_VALUE}) {
                create(count + " partitions", version, describe("bad", count, 1, NO_SETTINGS));
            }
            create("an unknown key", version, describe("bad", 1, 1, Map.of("no.such.key", 1)));
            create("a bad value", version, describe("bad", 1, 1, Map.of("retention.ms", "soon")));
            var nullValue = describe("bad", 1, 1, Map.of("retention.ms", 1));
            nullValue.configs().find("retention.ms").setValue(null);
            create("a null value", version, nullValue);
            create(
                    "assigned and counted",
                    version,
                    assigned(Map.of(0, List.of(1))).setNumPartitions(1));
            create(
                    "assigned with copies",
                    version,
                    assigned(Map.of(0, List.of(1))).setReplicationFactor((short) 1));
            create("assigned with a gap", version, assigned(Map.of(0, List.of(1), 2, List.of(1))));
            create("assigned to nobody", version, assigned(Map.of(0, List.of())));
            create("assigned to a stranger", version, assigned(Map.of(0, List.of(9))));
            create("assigned twice", version, assigned(Map.of(0, List.of(1, 1))));
        });
    }

    @Test
    void deleteTopics() {
        versions(ApiKeys.DELETE_TOPICS).forEach(version -> {
            both.assertSame("by name", version, deleting(version, both.createTopic(1, NO_SETTINGS)));
            both.assertSame("missing and bad", version, deleting(version, "missing", "../x"));
            both.assertSame("twice", version, deleting(version, topic, topic));
            both.assertSame("nothing", version, deleting(version));
            if (version >= 6) {
                String doomed = both.createTopic(1, NO_SETTINGS);
                both.assertSame(
                        "name and id",
                        version,
                        side -> deleting(new DeleteTopicState().setName(doomed).setTopicId(side.topicId(doomed))));
                both.assertSame("neither", version, deleting(new DeleteTopicState()));
                both.assertSame(
                        "by id", version, side -> deleting(new DeleteTopicState().setTopicId(side.topicId(doomed))));
                both.assertSame(
                        "by id again",
                        version,
                        side -> deleting(new DeleteTopicState().setTopicId(side.topicId(doomed))));
            }
        });
    }

    @Test
    void createPartitions() {
        versions(ApiKeys.CREATE_PARTITIONS).forEach(version -> {
            String grown = both.createTopic(2, NO_SETTINGS);
            for (int count : new int[] {-1, 1, 2, 3}) {
                both.assertSame("to " + count, version, growing(grown, count, null));
            }
            both.assertSame("only checked", version, growing(grown, 9, null).setValidateOnly(true));
            both.assertSame("too few assigned", version, growing(grown, 5, List.of(List.of(1))));
            both.assertSame("to a stranger", version, growing(grown, 4, List.of(List.of(9))));
            both.assertSame("with other copies", version, growing(grown, 4, List.of(List.of(1, 1))));
            both.assertSame("assigned", version, growing(grown, 4, List.of(List.of(1))));
            both.assertSame("a missing topic", version, growing("missing", 4, null));
            var twice = growing(grown, 6, null);
            twice.topics()
                    .add(new CreatePartitionsTopic().setName(grown).setCount(7).setAssignments(null));
            both.assertSame("twice", version, twice);

            both.onEach(side -> Topics.awaitLed(side.wire(), grown, 4));
            both.assertSame("afterwards", 12, Requests.metadata(grown));
        });
    }

    @Test
    void electLeaders() {
        versions(ApiKeys.ELECT_LEADERS).forEach(version -> {
            for (byte type : version == 0 ? new byte[] {0} : new byte[] {0, 1}) {
                var request = new ElectLeadersRequestData().setElectionType(type);
                both.assertSame("none, type " + type, version, request);
                request.topicPartitions()
                        .add(new TopicPartitions().setTopic(topic).setPartitions(List.of(0, 2)));
                request.topicPartitions()
                        .add(new TopicPartitions().setTopic("missing").setPartitions(List.of(0)));
                both.assertSame("some, type " + type, version, request);
                both.assertSameAnswer("all, type " + type, version, side -> {
                    ElectLeadersResponseData answer = side.wire().call(request.setTopicPartitions(null), version);
                    answer.replicaElectionResults()
                            .removeIf(other -> !other.topic().equals(topic));
                    return answer;
                });
            }
        });
    }

    @Test
    void reassignments() {
        versions(ApiKeys.ALTER_PARTITION_REASSIGNMENTS).forEach(version -> {
            for (List<Integer> replicas : Arrays.<List<Integer>>asList(
                    null, List.of(), List.of(1), List.of(1, 1), List.of(1, 9), List.of(-1))) {
                both.assertSame("to " + replicas, version, moving(topic, 0, replicas));
                if (version >= 1) {
                    both.assertSame(
                            "to as many " + replicas,
                            version,
                            moving(topic, 0, replicas).setAllowReplicationFactorChange(false));
                }
            }
            both.assertSame("a missing partition", version, moving(topic, 2, List.of(1)));
            both.assertSame("a missing topic", version, moving("missing", 0, List.of(1)));
            both.assertSame("nothing", version, new AlterPartitionReassignmentsRequestData());
        });
        versions(ApiKeys.LIST_PARTITION_REASSIGNMENTS).forEach(version -> {
            both.assertSame("all", version, new ListPartitionReassignmentsRequestData());
            for (String name : List.of(topic, "missing")) {
                var some = new ListPartitionReassignmentsTopics().setName(name).setPartitionIndexes(List.of(0, 2));
                both.assertSame(name, version, new ListPartitionReassignmentsRequestData().setTopics(List.of(some)));
            }
        });
    }

    private void create(String what, int version, CreatableTopic... topics) {
        both.assertSame(what, version, Topics.request(topics));
    }

    private static CreatableTopic assigned(Map<Integer, List<Integer>> replicas) {
        var topic = describe(uniqueName("assigned"), -1, -1, NO_SETTINGS);
        new TreeMap<>(replicas)
                .forEach((partition, brokers) -> topic.assignments()
                        .add(new CreatableReplicaAssignment()
                                .setPartitionIndex(partition)
                                .setBrokerIds(brokers)));
        return topic;
    }

    private static DeleteTopicsRequestData deleting(int version, String... names) {
        return version < 6
                ? deleting().setTopicNames(List.of(names))
                : deleting(Arrays.stream(names)
                        .map(name -> new DeleteTopicState().setName(name))
                        .toArray(DeleteTopicState[]::new));
    }

    private static DeleteTopicsRequestData deleting(DeleteTopicState... topics) {
        return new DeleteTopicsRequestData().setTimeoutMs(TIMEOUT_MS).setTopics(List.of(topics));
    }

    private static CreatePartitionsRequestData growing(String name, int count, List<List<Integer>> replicas) {
        var request = new CreatePartitionsRequestData().setTimeoutMs(TIMEOUT_MS);
        var assignments = replicas == null
                ? null
                : replicas.stream()
                        .map(brokers -> new CreatePartitionsAssignment().setBrokerIds(brokers))
                        .toList();
        request.topics()
                .add(new CreatePartitionsTopic().setName(name).setCount(count).setAssignments(assignments));
        return request;
    }

    private static AlterPartitionReassignmentsRequestData moving(String name, int partition, List<Integer> replicas) {
        var moved = new ReassignablePartition().setPartitionIndex(partition).setReplicas(replicas);
        return new AlterPartitionReassignmentsRequestData()
                .setTopics(List.of(new ReassignableTopic().setName(name).setPartitions(List.of(moved))));
    }
}
