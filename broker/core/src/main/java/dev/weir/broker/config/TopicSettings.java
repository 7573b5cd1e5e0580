package dev.weir.broker.config;

import static dev.weir.broker.config.Format.BOOLEAN;
import static dev.weir.broker.config.Format.RATIO;
import static dev.weir.broker.config.Format.intBetween;
import static dev.weir.broker.config.Format.intFrom;
import static dev.weir.broker.config.Format.longFrom;
import static dev.weir.broker.config.Format.oneOf;
import static dev.weir.broker.config.Format.optionalInt;
import static dev.weir.broker.config.Setting.Name.millisIn;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.List;
import java.util.OptionalInt;

/** Every setting that a topic can have. Read their values from a {@link TopicConfig}. */
public final class TopicSettings {
    static final Registry REGISTRY = new Registry();

    private static final String NEVER = Long.toString(Long.MAX_VALUE);
    private static final String WEEK_MS = "604800000";
    private static final String NO_COMPACTION = "Weir does not compact logs.";
    private static final String NO_TIERS = "Weir keeps every segment on the brokers' disks.";
    private static final String SYNCED_BY_JOURNAL = "The broker's `durability` decides when records are synced.";

    public static final Setting<List<String>> CLEANUP_POLICY = add(new Setting<>(
                    "cleanup.policy",
                    oneOf(List.of("delete", "compact")).list().expecting("delete, compact, both or neither"),
                    "delete",
                    "Old segments are removed only if this includes `delete`. With `compact` alone, every record is kept.")
            .brokerDefault("log.cleanup.policy"));

    public static final Setting<Long> RETENTION_MS = add(new Setting<>(
                    "retention.ms",
                    longFrom(-1),
                    WEEK_MS,
                    "A segment is removed once its newest record is this old; -1 keeps it.")
            .brokerDefault(
                    "log.retention.ms",
                    millisIn(MINUTES, "log.retention.minutes"),
                    millisIn(HOURS, "log.retention.hours")));

    public static final Setting<Long> RETENTION_BYTES = add(new Setting<>(
                    "retention.bytes",
                    longFrom(Long.MIN_VALUE),
                    "-1",
                    "A partition's oldest segments are removed while the rest hold this much; -1 sets no limit.")
            .brokerDefault("log.retention.bytes"));

    public static final Setting<Integer> SEGMENT_BYTES = add(
            new Setting<>("segment.bytes", intFrom(1 << 20), "1073741824", "The size at which a new segment starts.")
                    .brokerDefault("log.segment.bytes"));

    public static final Setting<OptionalInt> INTERNAL_SEGMENT_BYTES = add(new Setting<>(
            "internal.segment.bytes",
            optionalInt(intFrom(1)),
            "",
            "Replaces `segment.bytes` and has no lower limit, for tests."));

    public static final Setting<Long> SEGMENT_MS =
            add(new Setting<>("segment.ms", longFrom(1), WEEK_MS, "The age at which a new segment starts.")
                    .brokerDefault("log.roll.ms", millisIn(HOURS, "log.roll.hours")));

    public static final Setting<Long> SEGMENT_JITTER_MS = add(
            new Setting<>("segment.jitter.ms", longFrom(0), "0", "Up to this much is taken off `segment.ms` at random.")
                    .brokerDefault("log.roll.jitter.ms", millisIn(HOURS, "log.roll.jitter.hours")));

    public static final Setting<Integer> INDEX_INTERVAL_BYTES = add(new Setting<>(
                    "index.interval.bytes",
                    intFrom(0),
                    "4096",
                    "How much of a segment lies between two entries of its index.")
            .brokerDefault("log.index.interval.bytes"));

    public static final Setting<Integer> MAX_MESSAGE_BYTES = add(new Setting<>(
                    "max.message.bytes", intFrom(0), "1048588", "The largest record batch accepted, as compressed.")
            .brokerDefault("message.max.bytes"));

    public static final Setting<Integer> MAX_DECOMPRESSED_MESSAGE_BYTES = add(new Setting<>(
                    "max.decompressed.message.bytes",
                    intBetween(1, Integer.MAX_VALUE - 8),
                    "2147483639",
                    "The largest record accepted in a compressed batch, once decompressed.")
            .brokerDefault("max.decompressed.message.bytes"));

    public static final Setting<String> MESSAGE_TIMESTAMP_TYPE = add(new Setting<>(
                    "message.timestamp.type",
                    oneOf(List.of("CreateTime", "LogAppendTime")),
                    "CreateTime",
                    "Whether records bear the producer's time or the broker's.")
            .brokerDefault("log.message.timestamp.type"));

    public static final Setting<Long> MESSAGE_TIMESTAMP_BEFORE_MAX_MS = add(new Setting<>(
                    "message.timestamp.before.max.ms",
                    longFrom(0),
                    NEVER,
                    "How far a producer's timestamp may lie behind the broker's clock.")
            .brokerDefault("log.message.timestamp.before.max.ms"));

    public static final Setting<Long> MESSAGE_TIMESTAMP_AFTER_MAX_MS = add(new Setting<>(
                    "message.timestamp.after.max.ms",
                    longFrom(0),
                    "3600000",
                    "How far a producer's timestamp may lie ahead of the broker's clock.")
            .brokerDefault("log.message.timestamp.after.max.ms"));

    public static final Setting<TopicConfig.Compression> COMPRESSION_TYPE = add(new Setting<>(
                    "compression.type",
                    oneOf(TopicConfig.Compression.values()),
                    "producer",
                    "How batches are compressed on disk. `producer` stores them as sent, which is fastest.")
            .brokerDefault("compression.type"));

    public static final Setting<Integer> COMPRESSION_GZIP_LEVEL = add(new Setting<>(
                    "compression.gzip.level",
                    intBetween(-1, 9).map(TopicSettings::nonZero).expecting("-1 or a whole number from 1 to 9"),
                    "-1",
                    "The level at which the broker compresses with gzip; -1 is gzip's usual one.")
            .brokerDefault("compression.gzip.level"));

    public static final Setting<Integer> COMPRESSION_LZ4_LEVEL = add(new Setting<>(
                    "compression.lz4.level",
                    intBetween(1, 17),
                    "9",
                    "The level at which the broker compresses with LZ4.")
            .brokerDefault("compression.lz4.level"));

    public static final Setting<Integer> COMPRESSION_ZSTD_LEVEL = add(new Setting<>(
                    "compression.zstd.level",
                    intBetween(-131_072, 22),
                    "3",
                    "The level at which the broker compresses with zstd.")
            .brokerDefault("compression.zstd.level"));

    public static final Setting<OptionalInt> MIN_INSYNC_REPLICAS = add(new Setting<>(
                    "min.insync.replicas",
                    optionalInt(intFrom(1)),
                    "",
                    "How many copies must be in sync for records to be committed. Unset, it is 2 for three or more copies, else 1.")
            .brokerDefault("min.insync.replicas"));

    public static final Setting<Boolean> UNCLEAN_LEADER_ELECTION_ENABLE = add(new Setting<>(
                    "unclean.leader.election.enable",
                    BOOLEAN,
                    "false",
                    "Lets a copy that may lack committed records lead when no other can. Those records are then lost.")
            .brokerDefault("unclean.leader.election.enable"));

    public static final Setting<ThrottledReplicas> LEADER_REPLICATION_THROTTLED_REPLICAS = add(new Setting<>(
            "leader.replication.throttled.replicas",
            ThrottledReplicas.FORMAT,
            "",
            "The leaders that `leader.replication.throttled.rate` applies to."));

    public static final Setting<ThrottledReplicas> FOLLOWER_REPLICATION_THROTTLED_REPLICAS = add(new Setting<>(
            "follower.replication.throttled.replicas",
            ThrottledReplicas.FORMAT,
            "",
            "The followers that `follower.replication.throttled.rate` applies to."));

    static final Setting<Long> MIN_COMPACTION_LAG_MS =
            add(inert("min.compaction.lag.ms", longFrom(0), "0", NO_COMPACTION)
                    .brokerDefault("log.cleaner.min.compaction.lag.ms"));

    static final Setting<Long> MAX_COMPACTION_LAG_MS =
            add(inert("max.compaction.lag.ms", longFrom(1), NEVER, NO_COMPACTION)
                    .brokerDefault("log.cleaner.max.compaction.lag.ms"));

    static {
        add(inert("delete.retention.ms", longFrom(0), "86400000", NO_COMPACTION)
                .brokerDefault("log.cleaner.delete.retention.ms"));
        add(inert("min.cleanable.dirty.ratio", RATIO, "0.5", NO_COMPACTION)
                .brokerDefault("log.cleaner.min.cleanable.ratio"));
        add(inert("flush.messages", longFrom(1), NEVER, SYNCED_BY_JOURNAL)
                .brokerDefault("log.flush.interval.messages"));
        add(inert("flush.ms", longFrom(0), NEVER, SYNCED_BY_JOURNAL).brokerDefault("log.flush.interval.ms"));
        add(inert("preallocate", BOOLEAN, "false", "Segments grow in large writes; only the journal is preallocated.")
                .brokerDefault("log.preallocate"));
        add(inert("segment.index.bytes", intFrom(4), "10485760", "An index grows with its segment.")
                .brokerDefault("log.index.size.max.bytes"));
        add(inert(
                        "file.delete.delay.ms",
                        longFrom(0),
                        "60000",
                        "A removed segment's readers finish undisturbed, without a delay.")
                .brokerDefault("log.segment.delete.delay.ms"));
        add(inert(
                "remote.storage.enable",
                BOOLEAN.map(TopicSettings::off).expecting("false, since Weir has no tiered storage"),
                "false",
                NO_TIERS));
        add(inert("remote.log.copy.disable", BOOLEAN, "false", NO_TIERS));
        add(inert("remote.log.delete.on.disable", BOOLEAN, "false", NO_TIERS));
        add(inert("remote.copy.lag.bytes", longFrom(-1), "-1", NO_TIERS).brokerDefault("log.remote.copy.lag.bytes"));
        add(inert("remote.copy.lag.ms", longFrom(-1), "0", NO_TIERS).brokerDefault("log.remote.copy.lag.ms"));
        add(inert("local.retention.bytes", longFrom(-2), "-2", NO_TIERS).brokerDefault("log.local.retention.bytes"));
        add(inert("local.retention.ms", longFrom(-2), "-2", NO_TIERS).brokerDefault("log.local.retention.ms"));
        add(inert("errors.deadletterqueue.group.enable", BOOLEAN, "false", "Weir has no share groups."));
    }

    private TopicSettings() {}

    private static <T> Setting<T> add(Setting<T> setting) {
        return REGISTRY.add(setting.dynamic());
    }

    private static <T> Setting<T> inert(String key, Format<T> format, String defaultText, String reason) {
        return new Setting<>(key, format, defaultText, reason).withoutEffect();
    }

    private static int nonZero(int level) {
        Format.require(level != 0);
        return level;
    }

    private static boolean off(boolean enabled) {
        Format.require(!enabled);
        return false;
    }
}
