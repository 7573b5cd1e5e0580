package dev.weir.broker.group;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import java.util.concurrent.TimeUnit;

/** The broker's settings for groups. None of them changes at run time. */
record GroupSettings(
        int minSessionTimeoutMs,
        int maxSessionTimeoutMs,
        int initialRebalanceDelayMs,
        int maxMembers,
        long retentionMs,
        long retentionCheckIntervalMs,
        int writeTimeoutMs) {

    static GroupSettings of(BrokerConfig config) {
        return new GroupSettings(
                config.get(BrokerSettings.GROUP_MIN_SESSION_TIMEOUT_MS),
                config.get(BrokerSettings.GROUP_MAX_SESSION_TIMEOUT_MS),
                config.get(BrokerSettings.GROUP_INITIAL_REBALANCE_DELAY_MS),
                config.get(BrokerSettings.GROUP_MAX_SIZE),
                TimeUnit.MINUTES.toMillis(config.get(BrokerSettings.OFFSETS_RETENTION_MINUTES)),
                config.get(BrokerSettings.OFFSETS_RETENTION_CHECK_INTERVAL_MS),
                config.get(BrokerSettings.OFFSETS_COMMIT_TIMEOUT_MS));
    }
}
