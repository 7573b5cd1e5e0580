package dev.weir.broker.api.fetch;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.PartitionFinder;
import dev.weir.broker.network.Caller;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.FetchRequest;
import dev.weir.protocol.message.FetchResponse;
import dev.weir.protocol.message.FetchResponse.FetchableTopicResponse;
import dev.weir.protocol.message.FetchResponse.PartitionData;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Fetch, for consumers. Followers have a stream of their own, so a client cannot pose as one here. */
final class FetchHandler implements ApiHandler<FetchRequest> {
    private static final short FIRST_WITH_FOLLOWER_READS = 11;
    private static final short FIRST_WITH_TOPIC_IDS = 13;
    private static final short FIRST_WITH_LEADER_HINTS = 16;
    private static final byte READ_COMMITTED = 1;

    private final PartitionFinder finder;
    private final FetchSessions sessions;
    private final MemoryBudget answerMemory;
    private final int maxBytes;

    FetchHandler(PartitionFinder finder, FetchSessions sessions, MemoryBudget answerMemory, int maxBytes) {
        this.finder = finder;
        this.sessions = sessions;
        this.answerMemory = answerMemory;
        this.maxBytes = maxBytes;
    }

    @Override
    public Future<FetchResponse> handle(FetchRequest request, Caller caller) {
        FetchSessions.Scope scope;
        try {
            boolean usesTopicIds = caller.version() >= FIRST_WITH_TOPIC_IDS;
            scope = sessions.resolve(
                    request.sessionId, request.sessionEpoch, usesTopicIds, targets(request), forgotten(request));
        } catch (ApiException e) {
            return Future.succeededFuture(
                    new FetchResponse().errorCode(e.errorCode().code()));
        }
        int limit = Math.clamp(request.maxBytes, 0, maxBytes);
        FetchOperation operation = new FetchOperation(
                caller.loop(),
                Math.min(request.minBytes, limit),
                request.maxWaitMs,
                limit,
                answerMemory,
                caller.version() >= FIRST_WITH_FOLLOWER_READS ? request.rackId : null);
        boolean posesAsFollower = request.replicaId >= 0 || request.replicaState.replicaId >= 0;
        for (FetchTarget target : scope.targets()) {
            FetchTarget.Key key = target.key();
            PartitionFetch fetch = new PartitionFetch(target);
            Partition partition = posesAsFollower ? null : finder.find(key.topic(), key.topicId(), key.index());
            if (partition == null) {
                fetch.refuse(
                        posesAsFollower
                                ? ErrorCode.CLUSTER_AUTHORIZATION_FAILED
                                : finder.whyMissing(key.topic(), key.topicId(), key.index()));
            }
            operation.add(fetch, partition);
        }
        caller.onHangUp(operation::stopWaiting);
        FetchSession session = scope.session();
        boolean readCommitted = request.isolationLevel == READ_COMMITTED;
        return operation
                .start()
                .map(fetches -> session == null
                        ? answer(fetches, readCommitted, caller)
                        : answer(session.news(fetches), readCommitted, caller).sessionId(session.id()));
    }

    /** Each partition once: a request that repeated one could otherwise multiply the work. */
    private static List<FetchTarget> targets(FetchRequest request) {
        Map<FetchTarget.Key, FetchTarget> targets = new LinkedHashMap<>();
        for (FetchRequest.FetchTopic topic : request.topics) {
            for (FetchRequest.FetchPartition asked : topic.partitions) {
                FetchTarget.Key key = new FetchTarget.Key(topic.topic, topic.topicId, asked.partition);
                targets.put(
                        key,
                        new FetchTarget(
                                key,
                                asked.fetchOffset,
                                asked.partitionMaxBytes,
                                asked.currentLeaderEpoch,
                                asked.lastFetchedEpoch));
            }
        }
        return List.copyOf(targets.values());
    }

    private static List<FetchTarget.Key> forgotten(FetchRequest request) {
        List<FetchTarget.Key> keys = new ArrayList<>();
        for (FetchRequest.ForgottenTopic topic : request.forgottenTopicsData) {
            for (int index : topic.partitions) {
                keys.add(new FetchTarget.Key(topic.topic, topic.topicId, index));
            }
        }
        return keys;
    }

    private FetchResponse answer(List<PartitionFetch> fetches, boolean readCommitted, Caller caller) {
        FetchResponse response = new FetchResponse();
        FetchableTopicResponse topic = null;
        for (PartitionFetch fetch : fetches) {
            FetchTarget.Key key = fetch.target.key();
            if (topic == null || !key.hasTopic(topic.topic, topic.topicId)) {
                topic = new FetchableTopicResponse().topic(key.topic()).topicId(key.topicId());
                response.responses.add(topic);
            }
            PartitionData data = describe(fetch, readCommitted);
            topic.partitions.add(data);
            if (fetch.error != ErrorCode.NONE && caller.version() >= FIRST_WITH_LEADER_HINTS) {
                nameLeader(fetch, data, response, caller);
            }
        }
        return response;
    }

    private static PartitionData describe(PartitionFetch fetch, boolean readCommitted) {
        boolean listsAborted = switch (fetch.error) {
            case NONE -> readCommitted;
            case UNKNOWN_TOPIC_OR_PARTITION, UNKNOWN_TOPIC_ID -> true;
            default -> false;
        };
        PartitionData data = new PartitionData()
                .partitionIndex(fetch.target.key().index())
                .errorCode(fetch.error.code())
                .highWatermark(fetch.highWatermark)
                .lastStableOffset(fetch.highWatermark)
                .logStartOffset(fetch.startOffset)
                .abortedTransactions(listsAborted ? List.of() : null)
                .preferredReadReplica(fetch.preferredReplica)
                .records(fetch.records);
        if (fetch.divergence != null) {
            data.divergingEpoch.epoch(fetch.divergence.epoch()).endOffset(fetch.divergence.endOffset());
        }
        return data;
    }

    private void nameLeader(PartitionFetch fetch, PartitionData data, FetchResponse response, Caller caller) {
        FetchTarget.Key key = fetch.target.key();
        PartitionFinder.Leader leader =
                finder.leaderAfter(fetch.error, key.topic(), key.topicId(), key.index(), caller.listener());
        if (leader == null) {
            return;
        }
        data.currentLeader.leaderId(leader.id()).leaderEpoch(leader.epoch());
        if (response.nodeEndpoints.stream().noneMatch(node -> node.nodeId == leader.id())) {
            response.nodeEndpoints.add(new FetchResponse.NodeEndpoint()
                    .nodeId(leader.id())
                    .host(leader.endpoint().host())
                    .port(leader.endpoint().port())
                    .rack(leader.rack()));
        }
    }
}
