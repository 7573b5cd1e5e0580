package dev.weir.broker.controller;

import dev.weir.broker.metadata.ReplicaId;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Reaches the controller, wherever it is and across a change of controller. Any thread may call it; results arrive on
 * any thread, within a bounded time, and only once this broker's own view shows the change.
 */
public interface ControllerClient {
    /**
     * Answers a client's request to change the cluster: CreateTopics, DeleteTopics, CreatePartitions, AlterConfigs,
     * IncrementalAlterConfigs, ElectLeaders, and altering or listing reassignments. Trouble is an error in the answer.
     */
    Future<Response> administer(Request request, short version);

    /** Creates a topic with the defaults, or an internal one with its own. One that exists already is no error. */
    Future<Void> ensureTopic(String name);

    /** An id that no producer has ever had. */
    Future<Long> nextProducerId();

    /**
     * Proposes a leader's new ISR. Proposals made close together travel and are committed together. The result is
     * NONE, or an error that proves that this proposal was not and never will be committed. Either way this broker's
     * view has then moved past {@code basedOnVersion}. A failure proves nothing.
     */
    Future<ErrorCode> changeIsr(IsrChange change);

    /** Reports that an order to delete has been carried out. */
    void confirmDeleted(ReplicaId replica);

    /** Has copies that are found damaged taken out of the ISR and of elections, where another copy is in sync. */
    Future<Void> reportDamaged(List<ReplicaId> replicas);

    /**
     * A leader's proposal.
     *
     * @param basedOnVersion the partition's version that it was made against
     * @param incarnations for each broker being added, the run of it that was seen to catch up (KIP-903)
     */
    record IsrChange(
            UUID topicId,
            int partition,
            int leaderEpoch,
            int basedOnVersion,
            List<Integer> isr,
            Map<Integer, Long> incarnations) {}
}
