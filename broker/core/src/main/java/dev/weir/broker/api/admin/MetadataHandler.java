package dev.weir.broker.api.admin;

import static dev.weir.broker.api.admin.ReachableBrokers.toArray;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.AuthorizedOperations;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.controller.ControllerClient;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicNames;
import dev.weir.protocol.Uuids;
import dev.weir.protocol.message.MetadataRequest;
import dev.weir.protocol.message.MetadataRequest.MetadataRequestTopic;
import dev.weir.protocol.message.MetadataResponse;
import dev.weir.protocol.message.MetadataResponse.MetadataResponseBroker;
import dev.weir.protocol.message.MetadataResponse.MetadataResponsePartition;
import dev.weir.protocol.message.MetadataResponse.MetadataResponseTopic;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jboss.logging.Logger;

/** Tells clients where partitions are, and creates the topics that they ask for if that is allowed. */
final class MetadataHandler implements ApiHandler<MetadataRequest> {
    /** How long an answer waits for new topics, which spares the client a retry and its back-off. */
    static final long CREATION_WAIT_MS = 2_000;

    /** The rest are created when the client asks again, as it does for any unknown topic. */
    static final int MAX_CREATIONS_PER_REQUEST = 1_000;

    private static final Logger LOG = Logger.getLogger(MetadataHandler.class);
    private static final short FIRST_VERSION_WITH_LISTENER_ERROR = 6;
    private static final short FIRST_VERSION_WITH_LOOKUP_BY_ID = 12;

    private final Cluster cluster;
    private final ControllerClient controller;

    MetadataHandler(Cluster cluster, ControllerClient controller) {
        this.cluster = cluster;
        this.controller = controller;
    }

    @Override
    public Future<MetadataResponse> handle(MetadataRequest request, Caller caller) {
        List<MetadataRequestTopic> asked = request.topics;
        if (asked == null || (asked.isEmpty() && caller.version() == 0)) {
            Answer answer = new Answer(request, caller);
            answer.view.topics().forEach(answer::add);
            return Future.succeededFuture(answer.response);
        }
        Set<UUID> ids = new LinkedHashSet<>();
        Set<String> names = new LinkedHashSet<>();
        for (MetadataRequestTopic topic : asked) {
            String name = topic.name;
            if (topic.topicId.equals(Uuids.ZERO) && name != null) {
                names.add(name);
            } else {
                ids.add(topic.topicId);
            }
        }
        if (!ids.isEmpty()) {
            return Future.succeededFuture(
                    caller.version() < FIRST_VERSION_WITH_LOOKUP_BY_ID ? refuse(asked) : byId(ids, request, caller));
        }
        List<Future<Void>> creations = request.allowAutoTopicCreation ? createMissing(names) : List.of();
        if (creations.isEmpty()) {
            return Future.succeededFuture(byName(names, request, caller));
        }
        return caller.loop()
                .within(CREATION_WAIT_MS, Future.join(creations))
                .transform(outcome -> Future.succeededFuture(byName(names, request, caller)));
    }

    private List<Future<Void>> createMissing(Set<String> names) {
        ClusterView view = cluster.view();
        if (!view.config().get(BrokerSettings.AUTO_CREATE_TOPICS_ENABLE)) {
            return List.of();
        }
        return names.stream()
                .filter(name -> view.topic(name) == null && TopicNames.isValid(name))
                .limit(MAX_CREATIONS_PER_REQUEST)
                .map(name -> controller
                        .ensureTopic(name)
                        .onFailure(cause -> LOG.debugf("Could not create topic %s: %s", name, cause.getMessage())))
                .toList();
    }

    private MetadataResponse byName(Set<String> names, MetadataRequest request, Caller caller) {
        Answer answer = new Answer(request, caller);
        for (String name : names) {
            TopicState topic = answer.view.topic(name);
            if (topic != null) {
                answer.add(topic);
            } else {
                answer.addNamed(name).errorCode(MissingTopics.errorFor(name));
            }
        }
        return answer.response;
    }

    private MetadataResponse byId(Set<UUID> ids, MetadataRequest request, Caller caller) {
        Answer answer = new Answer(request, caller);
        for (UUID id : ids) {
            TopicState topic = answer.view.topic(id);
            if (topic != null) {
                answer.add(topic);
            } else {
                answer.response.topics.add(
                        new MetadataResponseTopic().name(null).topicId(id).errorCode(ErrorCode.UNKNOWN_TOPIC_ID));
            }
        }
        return answer.response;
    }

    private static MetadataResponse refuse(List<MetadataRequestTopic> asked) {
        MetadataResponse response = new MetadataResponse().errorCode(ErrorCode.INVALID_REQUEST);
        for (MetadataRequestTopic topic : asked) {
            response.topics.add(new MetadataResponseTopic()
                    .name(topic.name)
                    .topicId(topic.topicId)
                    .errorCode(ErrorCode.INVALID_REQUEST));
        }
        return response;
    }

    /** One response in the making, all from one view. */
    private final class Answer {
        final ClusterView view = cluster.view();
        final MetadataResponse response = new MetadataResponse();
        private final ReachableBrokers brokers;
        private final short version;
        private final boolean withOperations;

        Answer(MetadataRequest request, Caller caller) {
            brokers = new ReachableBrokers(view, cluster.self(), caller.listener());
            version = caller.version();
            withOperations = request.includeTopicAuthorizedOperations;
            response.clusterId(view.clusterId()).controllerId(brokers.controllerId());
            for (ReachableBrokers.Node node : brokers.nodes()) {
                response.brokers.add(new MetadataResponseBroker()
                        .nodeId(node.id())
                        .host(node.host())
                        .port(node.port())
                        .rack(node.rack()));
            }
            if (request.includeClusterAuthorizedOperations) {
                response.clusterAuthorizedOperations = AuthorizedOperations.ON_CLUSTER;
            }
        }

        void add(TopicState topic) {
            List<MetadataResponsePartition> partitions =
                    new ArrayList<>(topic.partitions().size());
            for (PartitionState state : topic.partitions()) {
                partitions.add(describe(state).partitionIndex(partitions.size()));
            }
            addNamed(topic.name()).topicId(topic.id()).partitions(partitions);
        }

        MetadataResponseTopic addNamed(String name) {
            MetadataResponseTopic topic =
                    new MetadataResponseTopic().name(name).isInternal(TopicState.isInternal(name));
            if (withOperations) {
                topic.topicAuthorizedOperations = AuthorizedOperations.ON_TOPIC;
            }
            response.topics.add(topic);
            return topic;
        }

        private MetadataResponsePartition describe(PartitionState state) {
            int[] replicas = toArray(state.replicas());
            MetadataResponsePartition partition = new MetadataResponsePartition()
                    .leaderId(state.leader())
                    .leaderEpoch(state.leaderEpoch())
                    .replicaNodes(replicas)
                    .isrNodes(toArray(state.isr()))
                    .offlineReplicas(brokers.offlineAmong(replicas));
            if (version == 0 && partition.offlineReplicas.length > 0) {
                // The oldest clients fail on a replica that is not among the brokers.
                partition
                        .replicaNodes(brokers.onlineAmong(replicas))
                        .isrNodes(brokers.onlineAmong(partition.isrNodes))
                        .errorCode(ErrorCode.REPLICA_NOT_AVAILABLE);
            }
            if (!brokers.contains(state.leader())) {
                boolean lacksListener =
                        version >= FIRST_VERSION_WITH_LISTENER_ERROR && view.broker(state.leader()) != null;
                partition
                        .leaderId(PartitionState.NO_LEADER)
                        .errorCode(lacksListener ? ErrorCode.LISTENER_NOT_FOUND : ErrorCode.LEADER_NOT_AVAILABLE);
            }
            return partition;
        }
    }
}
