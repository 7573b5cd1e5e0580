package dev.weir.broker.metadata;

import dev.weir.broker.config.BrokerSettings;
import java.util.Map;

/**
 * What one shard knows of a broker. Every shard has its own record, so that a broker's death, return or cordon is
 * committed in the same write as what it means for the shard's partitions.
 *
 * @param info the latest run that has registered
 */
public record BrokerRecord(BrokerInfo info, boolean alive, boolean cordoned) {
    /** Whether the settings altered on one broker ask that it be given no new replicas. */
    public static boolean isCordon(Map<String, String> settings) {
        return !settings.getOrDefault(BrokerSettings.CORDONED_LOG_DIRS.key(), "")
                .isEmpty();
    }

    public BrokerRecord withAlive(boolean nowAlive) {
        return new BrokerRecord(info, nowAlive, cordoned);
    }

    public BrokerRecord withCordoned(boolean nowCordoned) {
        return new BrokerRecord(info, alive, nowCordoned);
    }
}
