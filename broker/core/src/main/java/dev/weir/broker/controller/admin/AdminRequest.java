package dev.weir.broker.controller.admin;

import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.LogReports;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.AlterConfigsRequest;
import dev.weir.protocol.message.AlterPartitionReassignmentsRequest;
import dev.weir.protocol.message.CreatePartitionsRequest;
import dev.weir.protocol.message.CreateTopicsRequest;
import dev.weir.protocol.message.DeleteTopicsRequest;
import dev.weir.protocol.message.ElectLeadersRequest;
import dev.weir.protocol.message.IncrementalAlterConfigsRequest;
import dev.weir.protocol.message.ListPartitionReassignmentsRequest;

/** One request that only the controller can answer. */
public interface AdminRequest {
    /** Throws {@link IllegalArgumentException} for a request of another kind. */
    static AdminRequest of(Request request, short version) {
        return switch (request) {
            case CreateTopicsRequest create -> new CreateTopics(create);
            case DeleteTopicsRequest delete -> new DeleteTopics(delete, version);
            case CreatePartitionsRequest grow -> new CreatePartitions(grow);
            case AlterConfigsRequest replace -> new AlterConfigs(replace);
            case IncrementalAlterConfigsRequest edit -> new IncrementalAlterConfigs(edit);
            case ElectLeadersRequest elect -> new ElectLeaders(elect);
            case AlterPartitionReassignmentsRequest move -> new AlterReassignments(move);
            case ListPartitionReassignmentsRequest list -> new ListReassignments(list);
            default -> throw new IllegalArgumentException(request.apiKey() + " is not for the controller");
        };
    }

    Extent extent();

    /** Makes the changes, and gives the answer that holds once they are committed. */
    Response decide(Draft draft);

    /** The same, for a request that {@link #needsLogReports}. */
    default Response decide(Draft draft, LogReports reports) {
        return decide(draft);
    }

    /** The answer in which everything has failed for one reason. */
    Response refuse(ApiException reason);

    /** How long the client waits. Zero or less if it does not say. */
    default int timeoutMs() {
        return 0;
    }

    /** Whether it depends on where the logs of leaderless partitions end. */
    default boolean needsLogReports() {
        return false;
    }
}
