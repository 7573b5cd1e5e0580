package dev.weir.broker.controller;

import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.metadata.ReplicaId;
import io.vertx.core.Future;

/** What the controller asks of a broker's replicas when nobody is eligible to lead and the longest log must win. */
public interface LogEnds {
    /** The replica's last epoch and end offset, or {@link EpochEnd#UNKNOWN} if it is not here. From any thread. */
    Future<EpochEnd> logEnd(ReplicaId replica);
}
