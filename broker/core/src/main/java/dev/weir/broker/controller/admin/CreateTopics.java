package dev.weir.broker.controller.admin;

import dev.weir.broker.config.ConfigEdits;
import dev.weir.broker.config.ConfigEntries;
import dev.weir.broker.config.ConfigEntry;
import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Placement;
import dev.weir.broker.controller.decision.Topics;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.CreateTopicsRequest;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableReplicaAssignment;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableTopic;
import dev.weir.protocol.message.CreateTopicsResponse;
import dev.weir.protocol.message.CreateTopicsResponse.CreatableTopicConfigs;
import dev.weir.protocol.message.CreateTopicsResponse.CreatableTopicResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

record CreateTopics(CreateTopicsRequest request) implements AdminRequest {
    private static final int DEFAULT = -1;

    @Override
    public Extent extent() {
        return Extent.of(request.topics, topic -> Extent.toPlan(topic.numPartitions) + topic.assignments.size());
    }

    @Override
    public Response decide(Draft cluster) {
        Draft draft = request.validateOnly ? cluster.scratch() : cluster;
        CreateTopicsResponse response = new CreateTopicsResponse();
        for (List<CreatableTopic> namesakes : Items.grouped(request.topics, topic -> topic.name)) {
            try {
                response.topics.add(describe(draft, create(draft, Items.only(namesakes))));
            } catch (ApiException refusal) {
                response.topics.add(refused(namesakes.getFirst(), refusal));
            }
        }
        return response;
    }

    @Override
    public Response refuse(ApiException reason) {
        return new CreateTopicsResponse()
                .topics(request.topics.stream()
                        .map(topic -> refused(topic, reason))
                        .toList());
    }

    @Override
    public int timeoutMs() {
        return request.timeoutMs;
    }

    private static TopicState create(Draft draft, CreatableTopic topic) {
        Topics.checkNewName(draft, topic.name);
        Map<String, @Nullable String> given = new HashMap<>();
        topic.configs.forEach(config -> given.put(config.name, config.value));
        Map<String, String> settings = ConfigEdits.TOPIC.validate(given);
        return Topics.create(
                draft, topic.name, settings, topic.assignments.isEmpty() ? planned(draft, topic) : manual(topic));
    }

    private static Placement planned(Draft draft, CreatableTopic topic) {
        if (topic.replicationFactor < 1 && topic.replicationFactor != DEFAULT) {
            throw new ApiException(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    "The replication factor must be at least 1, or -1 for the default, not " + topic.replicationFactor);
        }
        if (topic.numPartitions < 1 && topic.numPartitions != DEFAULT) {
            throw new ApiException(
                    ErrorCode.INVALID_PARTITIONS,
                    "The number of partitions must be at least 1, or -1 for the default, not " + topic.numPartitions);
        }
        Placement defaults = Topics.defaultPlacement(draft, topic.name);
        return new Placement.Planned(
                topic.numPartitions == DEFAULT ? defaults.partitions() : topic.numPartitions,
                topic.replicationFactor == DEFAULT ? defaults.copies() : topic.replicationFactor);
    }

    private static Placement manual(CreatableTopic topic) {
        if (topic.replicationFactor != DEFAULT || topic.numPartitions != DEFAULT) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "With a manual assignment, the number of partitions and the replication factor must be -1");
        }
        List<CreatableReplicaAssignment> sorted = new ArrayList<>(topic.assignments);
        sorted.sort(Comparator.comparingInt(assignment -> assignment.partitionIndex));
        List<List<Integer>> assignments = new ArrayList<>();
        for (CreatableReplicaAssignment assignment : sorted) {
            if (assignment.partitionIndex != assignments.size()) {
                throw new ApiException(
                        ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                        "Partitions are numbered from 0, each once, but " + assignment.partitionIndex + " comes where "
                                + assignments.size() + " should");
            }
            assignments.add(Items.list(assignment.brokerIds));
        }
        return new Placement.Manual(assignments, assignments.getFirst().size());
    }

    private static CreatableTopicResult describe(Draft draft, TopicState topic) {
        int copies = topic.partitions().getFirst().copies();
        List<CreatableTopicConfigs> configs = ConfigEntries.ofTopic(draft.config(), topic.config(), copies).stream()
                .sorted(Comparator.comparing(ConfigEntry::name))
                .map(entry -> new CreatableTopicConfigs()
                        .name(entry.name())
                        .value(entry.value())
                        .readOnly(entry.readOnly())
                        .configSource(entry.source().id()))
                .toList();
        return new CreatableTopicResult()
                .name(topic.name())
                .topicId(topic.id())
                .errorMessage(null)
                .numPartitions(topic.partitions().size())
                .replicationFactor((short) copies)
                .configs(configs);
    }

    private static CreatableTopicResult refused(CreatableTopic topic, ApiException reason) {
        return new CreatableTopicResult()
                .name(topic.name)
                .errorCode(reason.errorCode())
                .errorMessage(reason.getMessage());
    }
}
