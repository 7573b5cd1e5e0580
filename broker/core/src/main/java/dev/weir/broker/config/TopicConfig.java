package dev.weir.broker.config;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * A topic's effective settings, each described by its namesake in {@link TopicSettings}.
 *
 * @param deletes whether {@code cleanup.policy} includes "delete"
 * @param compacts whether {@code cleanup.policy} includes "compact"
 * @param logAppendTime whether {@code message.timestamp.type} is {@code LogAppendTime}
 * @param compressionLevel the level set for {@code compressionType}, or 0 if that has none
 */
public record TopicConfig(
        boolean deletes,
        boolean compacts,
        long retentionMs,
        long retentionBytes,
        int segmentBytes,
        long segmentMs,
        long segmentJitterMs,
        int indexIntervalBytes,
        int maxMessageBytes,
        int maxDecompressedMessageBytes,
        boolean logAppendTime,
        long messageTimestampBeforeMaxMs,
        long messageTimestampAfterMaxMs,
        Compression compressionType,
        int compressionLevel,
        OptionalInt minInsyncReplicas,
        boolean uncleanLeaderElectionEnable,
        ThrottledReplicas leaderReplicationThrottledReplicas,
        ThrottledReplicas followerReplicationThrottledReplicas) {

    /**
     * The topic's own values, then the broker's. Topics with none of their own share one object.
     *
     * @param overrides as accepted by {@link ConfigEdits}; keys that only a newer broker knows are passed over
     */
    public static TopicConfig resolve(BrokerConfig broker, Map<String, String> overrides) {
        return overrides.isEmpty() ? broker.topicDefaults() : from(new Values(broker, overrides));
    }

    static TopicConfig defaultsOf(BrokerConfig broker) {
        return from(new Values(broker, Map.of()));
    }

    /** The minimum that was set, or else the default for a partition with this many copies. It may exceed them. */
    public int minInsyncReplicas(int copies) {
        return minInsyncReplicas.orElse(copies >= 3 ? 2 : 1);
    }

    private static TopicConfig from(Values values) {
        List<String> cleanupPolicy = values.get(TopicSettings.CLEANUP_POLICY);
        Compression compression = values.get(TopicSettings.COMPRESSION_TYPE);
        return new TopicConfig(
                cleanupPolicy.contains("delete"),
                cleanupPolicy.contains("compact"),
                values.get(TopicSettings.RETENTION_MS),
                values.get(TopicSettings.RETENTION_BYTES),
                values.get(TopicSettings.INTERNAL_SEGMENT_BYTES).orElse(values.get(TopicSettings.SEGMENT_BYTES)),
                values.get(TopicSettings.SEGMENT_MS),
                values.get(TopicSettings.SEGMENT_JITTER_MS),
                values.get(TopicSettings.INDEX_INTERVAL_BYTES),
                values.get(TopicSettings.MAX_MESSAGE_BYTES),
                values.get(TopicSettings.MAX_DECOMPRESSED_MESSAGE_BYTES),
                values.get(TopicSettings.MESSAGE_TIMESTAMP_TYPE).equals("LogAppendTime"),
                values.get(TopicSettings.MESSAGE_TIMESTAMP_BEFORE_MAX_MS),
                values.get(TopicSettings.MESSAGE_TIMESTAMP_AFTER_MAX_MS),
                compression,
                switch (compression) {
                    case GZIP -> values.get(TopicSettings.COMPRESSION_GZIP_LEVEL);
                    case LZ4 -> values.get(TopicSettings.COMPRESSION_LZ4_LEVEL);
                    case ZSTD -> values.get(TopicSettings.COMPRESSION_ZSTD_LEVEL);
                    case PRODUCER, UNCOMPRESSED, SNAPPY -> 0;
                },
                values.get(TopicSettings.MIN_INSYNC_REPLICAS),
                values.get(TopicSettings.UNCLEAN_LEADER_ELECTION_ENABLE),
                values.get(TopicSettings.LEADER_REPLICATION_THROTTLED_REPLICAS),
                values.get(TopicSettings.FOLLOWER_REPLICATION_THROTTLED_REPLICAS));
    }

    public enum Compression {
        PRODUCER,
        UNCOMPRESSED,
        GZIP,
        SNAPPY,
        LZ4,
        ZSTD
    }

    private record Values(BrokerConfig broker, Map<String, String> overrides) {
        <T> T get(Setting<T> setting) {
            String own = overrides.get(setting.key());
            if (own != null) {
                return setting.parse(own);
            }
            Setting<T> inherited = setting.brokerDefault();
            return inherited != null ? broker.get(inherited) : setting.parse(setting.defaultText());
        }
    }
}
