package dev.weir.broker.controller.admin;

import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Topics;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Response;
import dev.weir.protocol.Uuids;
import dev.weir.protocol.message.DeleteTopicsRequest;
import dev.weir.protocol.message.DeleteTopicsResponse;
import dev.weir.protocol.message.DeleteTopicsResponse.DeletableTopicResult;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

record DeleteTopics(DeleteTopicsRequest request, short version) implements AdminRequest {
    private static final int FIRST_VERSION_WITH_DISABLED_ERROR = 3;

    /** A topic by name or by id, or by both once it is found. */
    private record Target(@Nullable String name, UUID id) {}

    @Override
    public Extent extent() {
        return Extent.of(request.topicNames.size() + request.topics.size());
    }

    @Override
    public Response decide(Draft draft) {
        if (!draft.config().get(BrokerSettings.DELETE_TOPIC_ENABLE)) {
            ErrorCode error = version < FIRST_VERSION_WITH_DISABLED_ERROR
                    ? ErrorCode.INVALID_REQUEST
                    : ErrorCode.TOPIC_DELETION_DISABLED;
            return refuse(new ApiException(error, "Topics cannot be deleted while delete.topic.enable is false"));
        }
        DeleteTopicsResponse response = new DeleteTopicsResponse();
        for (List<Target> namesakes : Items.grouped(targets(), target -> resolve(draft, target))) {
            Target first = namesakes.getFirst();
            boolean repeated = namesakes.size() > 1 && namesakes.stream().allMatch(first::equals);
            Target reported = repeated ? first : resolve(draft, first);
            response.responses.add(result(
                    reported, Outcome.of(() -> Topics.delete(draft, find(draft, Items.only(namesakes))))));
        }
        return response;
    }

    @Override
    public Response refuse(ApiException reason) {
        return new DeleteTopicsResponse()
                .responses(targets().stream()
                        .map(target -> result(target, Outcome.of(reason)))
                        .toList());
    }

    @Override
    public int timeoutMs() {
        return request.timeoutMs;
    }

    private List<Target> targets() {
        return Stream.concat(
                        request.topicNames.stream().map(name -> new Target(name, Uuids.ZERO)),
                        request.topics.stream().map(topic -> new Target(topic.name, topic.topicId)))
                .toList();
    }

    private static Target resolve(Draft draft, Target target) {
        try {
            TopicState topic = find(draft, target);
            return new Target(topic.name(), topic.id());
        } catch (ApiException _) {
            return target;
        }
    }

    private static TopicState find(Draft draft, Target target) {
        if ((target.name() == null) == target.id().equals(Uuids.ZERO)) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, "Give either a topic's name or its id");
        }
        if (target.name() != null) {
            return Items.topic(draft, target.name());
        }
        TopicState topic = draft.topic(target.id());
        if (topic == null) {
            throw new ApiException(ErrorCode.UNKNOWN_TOPIC_ID);
        }
        return topic;
    }

    private static DeletableTopicResult result(Target target, Outcome outcome) {
        return new DeletableTopicResult()
                .name(target.name())
                .topicId(target.id())
                .errorCode(outcome.error())
                .errorMessage(outcome.message());
    }
}
