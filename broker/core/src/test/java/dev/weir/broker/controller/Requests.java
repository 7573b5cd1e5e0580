package dev.weir.broker.controller;

import dev.weir.protocol.message.AlterPartitionReassignmentsRequest;
import dev.weir.protocol.message.AlterPartitionReassignmentsRequest.ReassignablePartition;
import dev.weir.protocol.message.AlterPartitionReassignmentsRequest.ReassignableTopic;
import dev.weir.protocol.message.CreateTopicsRequest;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableReplicaAssignment;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableTopic;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableTopicConfig;
import dev.weir.protocol.message.DeleteTopicsRequest;
import dev.weir.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import dev.weir.protocol.message.ElectLeadersRequest;
import dev.weir.protocol.message.IncrementalAlterConfigsRequest;
import dev.weir.protocol.message.IncrementalAlterConfigsRequest.AlterConfigsResource;
import dev.weir.protocol.message.IncrementalAlterConfigsRequest.AlterableConfig;
import java.util.Arrays;
import java.util.List;

/** Admin requests, in few words. */
public final class Requests {
    public static final byte TOPIC = 2;
    public static final byte BROKER = 4;
    public static final byte PREFERRED = 0;
    public static final byte UNCLEAN = 1;

    private Requests() {}

    public static CreatableTopic topic(String name, int partitions, int copies) {
        return new CreatableTopic().name(name).numPartitions(partitions).replicationFactor((short) copies);
    }

    public static CreatableTopic assigned(String name, int[]... partitions) {
        CreatableTopic topic = topic(name, -1, -1);
        for (int[] replicas : partitions) {
            topic.assignments.add(new CreatableReplicaAssignment()
                    .partitionIndex(topic.assignments.size())
                    .brokerIds(replicas));
        }
        return topic;
    }

    public static CreatableTopic with(CreatableTopic topic, String key, String value) {
        topic.configs.add(new CreatableTopicConfig().name(key).value(value));
        return topic;
    }

    public static CreateTopicsRequest create(CreatableTopic... topics) {
        return new CreateTopicsRequest().topics(List.of(topics));
    }

    public static DeleteTopicsRequest delete(String... names) {
        return new DeleteTopicsRequest()
                .topics(Arrays.stream(names)
                        .map(name -> new DeleteTopicState().name(name))
                        .toList());
    }

    /** A null value deletes the key. */
    public static IncrementalAlterConfigsRequest set(byte type, String name, String key, String value) {
        AlterableConfig edit =
                new AlterableConfig().name(key).value(value).configOperation((byte) (value == null ? 1 : 0));
        return new IncrementalAlterConfigsRequest()
                .resources(List.of(new AlterConfigsResource()
                        .resourceType(type)
                        .resourceName(name)
                        .configs(List.of(edit))));
    }

    public static AlterPartitionReassignmentsRequest move(String topic, int... target) {
        return new AlterPartitionReassignmentsRequest()
                .topics(List.of(new ReassignableTopic()
                        .name(topic)
                        .partitions(List.of(new ReassignablePartition().replicas(target)))));
    }

    public static ElectLeadersRequest elect(byte type, String topic, int... partitions) {
        return new ElectLeadersRequest()
                .electionType(type)
                .topicPartitions(List.of(
                        new ElectLeadersRequest.TopicPartitions().topic(topic).partitions(partitions)));
    }
}
