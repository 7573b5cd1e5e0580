package dev.weir.client.consumer;

import dev.weir.client.ClientOptions;
import dev.weir.client.Option;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The options of a {@link Consumer}. */
public final class ConsumerOptions extends ClientOptions<ConsumerOptions> {
    /** Where to start in a partition that has no committed offset, or no longer holds it. */
    public enum Reset {
        EARLIEST,
        LATEST,
        /** Stop the partition. */
        NONE
    }

    public enum Isolation {
        READ_UNCOMMITTED,
        /** Waits for open transactions, and leaves out aborted ones. */
        READ_COMMITTED
    }

    /** What becomes of a partition whose record cannot be decoded or handled. */
    public enum FailurePolicy {
        STOP,
        SKIP
    }

    public static final Option<String> GROUP_ID = Option.text("group.id", "");
    public static final Option<String> GROUP_INSTANCE_ID = Option.text("group.instance.id", "");
    public static final Option<List<Assignor>> ASSIGNORS = new Option<>(
            "partition.assignment.strategy",
            List.of(Assignor.COOPERATIVE_STICKY),
            "a list of range, roundrobin or cooperative-sticky",
            text -> Arrays.stream(text.split(",")).map(Assignor::named).toList(),
            assignors -> !assignors.isEmpty() && Set.copyOf(assignors).size() == assignors.size());
    public static final Option<Integer> SESSION_TIMEOUT_MS = Option.number("session.timeout.ms", 45_000, 1);
    public static final Option<Integer> HEARTBEAT_INTERVAL_MS = Option.number("heartbeat.interval.ms", 3000, 1);
    public static final Option<Integer> REBALANCE_TIMEOUT_MS = Option.number("max.poll.interval.ms", 300_000, 1);
    public static final Option<Boolean> ENABLE_AUTO_COMMIT = Option.flag("enable.auto.commit", true);
    public static final Option<Integer> AUTO_COMMIT_INTERVAL_MS = Option.number("auto.commit.interval.ms", 5000, 0);
    public static final Option<Reset> AUTO_OFFSET_RESET = Option.choice("auto.offset.reset", Reset.LATEST);
    public static final Option<Isolation> ISOLATION_LEVEL =
            Option.choice("isolation.level", Isolation.READ_UNCOMMITTED);
    public static final Option<Integer> FETCH_MIN_BYTES = Option.number("fetch.min.bytes", 1, 0);
    public static final Option<Integer> FETCH_MAX_BYTES = Option.number("fetch.max.bytes", 4 << 20, 1);
    public static final Option<Integer> FETCH_MAX_WAIT_MS = Option.number("fetch.max.wait.ms", 500, 0);
    public static final Option<Integer> MAX_PARTITION_FETCH_BYTES =
            Option.number("max.partition.fetch.bytes", 1 << 20, 1);
    public static final Option<Integer> MAX_POLL_RECORDS = Option.number("max.poll.records", 500, 1);
    public static final Option<Boolean> CHECK_CRCS = Option.flag("check.crcs", true);
    public static final Option<Boolean> ALLOW_AUTO_CREATE_TOPICS = Option.flag("allow.auto.create.topics", false);
    public static final Option<Integer> MAX_CONCURRENCY = Option.number("max.concurrency", 16, 1);
    public static final Option<FailurePolicy> FAILURE_POLICY = Option.choice("failure.policy", FailurePolicy.STOP);

    public ConsumerOptions() {
        super(List.of(
                GROUP_ID,
                GROUP_INSTANCE_ID,
                ASSIGNORS,
                SESSION_TIMEOUT_MS,
                HEARTBEAT_INTERVAL_MS,
                REBALANCE_TIMEOUT_MS,
                ENABLE_AUTO_COMMIT,
                AUTO_COMMIT_INTERVAL_MS,
                AUTO_OFFSET_RESET,
                ISOLATION_LEVEL,
                FETCH_MIN_BYTES,
                FETCH_MAX_BYTES,
                FETCH_MAX_WAIT_MS,
                MAX_PARTITION_FETCH_BYTES,
                MAX_POLL_RECORDS,
                CHECK_CRCS,
                ALLOW_AUTO_CREATE_TOPICS,
                MAX_CONCURRENCY,
                FAILURE_POLICY));
    }

    public ConsumerOptions(ConsumerOptions other) {
        super(other);
    }

    public ConsumerOptions setGroupId(String id) {
        return set(GROUP_ID, id);
    }

    /** Makes this a static member: one that keeps its partitions over a restart within the session timeout. */
    public ConsumerOptions setGroupInstanceId(String id) {
        return set(GROUP_INSTANCE_ID, id);
    }

    /** In order of preference. The group takes one that all its members have. */
    public ConsumerOptions setAssignors(Assignor... assignors) {
        return set(ASSIGNORS, List.of(assignors));
    }

    public ConsumerOptions setSessionTimeout(Duration timeout) {
        return setMillis(SESSION_TIMEOUT_MS, timeout);
    }

    public ConsumerOptions setHeartbeatInterval(Duration interval) {
        return setMillis(HEARTBEAT_INTERVAL_MS, interval);
    }

    /** How long a rebalance waits for this member, and so for its unfinished handlers. */
    public ConsumerOptions setRebalanceTimeout(Duration timeout) {
        return setMillis(REBALANCE_TIMEOUT_MS, timeout);
    }

    public ConsumerOptions setAutoCommit(boolean enabled) {
        return set(ENABLE_AUTO_COMMIT, enabled);
    }

    public ConsumerOptions setAutoCommitInterval(Duration interval) {
        return setMillis(AUTO_COMMIT_INTERVAL_MS, interval);
    }

    public ConsumerOptions setAutoOffsetReset(Reset reset) {
        return set(AUTO_OFFSET_RESET, reset);
    }

    public ConsumerOptions setIsolation(Isolation isolation) {
        return set(ISOLATION_LEVEL, isolation);
    }

    public ConsumerOptions setFetchMinBytes(int bytes) {
        return set(FETCH_MIN_BYTES, bytes);
    }

    public ConsumerOptions setFetchMaxBytes(int bytes) {
        return set(FETCH_MAX_BYTES, bytes);
    }

    public ConsumerOptions setFetchMaxWait(Duration wait) {
        return setMillis(FETCH_MAX_WAIT_MS, wait);
    }

    public ConsumerOptions setMaxPartitionFetchBytes(int bytes) {
        return set(MAX_PARTITION_FETCH_BYTES, bytes);
    }

    /** The most records in a list, and the most that one partition delivers before the next has its turn. */
    public ConsumerOptions setMaxBatchRecords(int records) {
        return set(MAX_POLL_RECORDS, records);
    }

    public ConsumerOptions setCheckCrcs(boolean check) {
        return set(CHECK_CRCS, check);
    }

    public ConsumerOptions setAllowAutoCreateTopics(boolean allow) {
        return set(ALLOW_AUTO_CREATE_TOPICS, allow);
    }

    /** How many handlers' futures may be unfinished at once, each for another partition. */
    public ConsumerOptions setMaxConcurrency(int futures) {
        return set(MAX_CONCURRENCY, futures);
    }

    public ConsumerOptions setFailurePolicy(FailurePolicy policy) {
        return set(FAILURE_POLICY, policy);
    }

    boolean readsCommitted() {
        return get(ISOLATION_LEVEL) == Isolation.READ_COMMITTED;
    }

    void checkConsistent() {
        if (get(HEARTBEAT_INTERVAL_MS) >= get(SESSION_TIMEOUT_MS)) {
            throw new IllegalArgumentException("heartbeat.interval.ms must be shorter than session.timeout.ms");
        }
        if (get(GROUP_ID).isEmpty() && !get(GROUP_INSTANCE_ID).isEmpty()) {
            throw new IllegalArgumentException("group.instance.id needs a group.id");
        }
    }

    @Override
    protected ConsumerOptions self() {
        return this;
    }
}
