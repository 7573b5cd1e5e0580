package dev.weir.client.admin;

import dev.weir.placement.Plan;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Plans and carries out moves of replicas. It keeps no state: given the same {@link Plan}, another process can follow,
 * finish or cancel what this one started. Planning changes nothing, and so is a dry run. A plan that cannot be carried
 * out fails with {@link PlanException}.
 */
public interface Reassigner {
    /** As a throttle: as fast as the brokers can. */
    long UNTHROTTLED = 0;

    /** Checks explicit targets, each with its preferred leader first. Partitions that are there already are left out. */
    Future<Plan> plan(Map<TopicPartition, List<Integer>> targets);

    /** Moves all replicas off some brokers, which may be down. */
    Future<Plan> planDrain(Set<Integer> brokerIds);

    /** Evens out replicas, bytes and leaders among the brokers that are up and not cordoned. */
    Future<Plan> planRebalance();

    Future<Plan> planReplicationFactor(Map<String, Integer> factorByTopic);

    /**
     * Checks the plan against the cluster as it is now, sets the throttle and starts the moves. If the cluster refuses
     * one, the others are cancelled. Starting a plan again is harmless, and can change its throttle.
     *
     * @param bytesPerSecond for each broker, in each direction; or {@link #UNTHROTTLED}
     */
    Future<Void> start(Plan plan, long bytesPerSecond);

    Future<Progress> progress(Plan plan);

    /** Lifts the plan's throttle, and hands each moved partition to its preferred leader. */
    Future<Void> finish(Plan plan);

    /** Starts, reports progress until nothing of the plan moves, and finishes. Fails unless every move was made. */
    Future<Void> run(Plan plan, long bytesPerSecond, Handler<Progress> progress);

    /** Cordons the brokers, and runs plans until they hold nothing. They stay cordoned, whatever the outcome. */
    Future<Void> drain(Set<Integer> brokerIds, long bytesPerSecond, Handler<Progress> progress);

    /** Takes back the plan's moves that are in progress, lifts its throttle, and lists them. Finished moves stay. */
    Future<Set<TopicPartition>> cancel(Plan plan);

    /** As {@link #cancel}, for every move in the cluster. */
    Future<Set<TopicPartition>> cancelAll();

    /** Keeps new replicas off a broker, which may be down. */
    Future<Void> cordon(int brokerId);

    Future<Void> uncordon(int brokerId);

    /** The cordoned ones among the brokers that are up. */
    Future<Set<Integer>> cordoned();
}
