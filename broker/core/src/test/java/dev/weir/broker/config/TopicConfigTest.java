package dev.weir.broker.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TopicConfigTest {
    private static final BrokerConfig BROKER = BrokerConfig.of(Map.of());

    @Test
    void retentionComesFromTheTopicThenTheBrokersFinestUnit() {
        Map<String, String> broker = Map.of("log.retention.hours", "2", "log.retention.minutes", "3");

        assertThat(resolve(Map.of("log.retention.hours", "2"), Map.of()).retentionMs())
                .isEqualTo(7_200_000);
        assertThat(resolve(Map.of("log.retention.hours", "-1"), Map.of()).retentionMs())
                .isEqualTo(-1);
        assertThat(resolve(broker, Map.of()).retentionMs()).isEqualTo(180_000);
        assertThat(resolve(broker, Map.of("retention.ms", "5")).retentionMs()).isEqualTo(5);
    }

    @Test
    void aBrokerDefaultAlteredAtRunTimeReachesTopics() {
        BrokerConfig altered = BrokerConfig.of(Map.of("log.retention.hours", "2"))
                .withDynamic(Map.of("log.retention.ms", "9"), Map.of());

        assertThat(TopicConfig.resolve(altered, Map.of()).retentionMs()).isEqualTo(9);
    }

    @Test
    void aTopicThatOnlyCompactsDoesNotDelete() {
        assertThat(resolve(Map.of(), Map.of("cleanup.policy", "compact")))
                .returns(false, TopicConfig::deletes)
                .returns(true, TopicConfig::compacts);
        assertThat(resolve(Map.of(), Map.of("cleanup.policy", "compact, DELETE"))
                        .deletes())
                .isTrue();
        assertThat(resolve(Map.of(), Map.of("cleanup.policy", "")).deletes()).isFalse();
    }

    @Test
    void theMinimumInSyncFollowsTheCopiesUnlessSet() {
        TopicConfig unset = resolve(Map.of(), Map.of());

        assertThat(List.of(1, 2, 3, 5)).map(unset::minInsyncReplicas).containsExactly(1, 1, 2, 2);
        assertThat(resolve(Map.of("min.insync.replicas", "1"), Map.of()).minInsyncReplicas(3))
                .isEqualTo(1);
    }

    @Test
    void throttlesNameCopiesOrAll() {
        TopicConfig config = resolve(
                Map.of(),
                Map.of(
                        "leader.replication.throttled.replicas",
                        "0:1, 2:3",
                        "follower.replication.throttled.replicas",
                        "*"));

        assertThat(config.leaderReplicationThrottledReplicas().contains(2, 3)).isTrue();
        assertThat(config.leaderReplicationThrottledReplicas().contains(0, 3)).isFalse();
        assertThat(config.followerReplicationThrottledReplicas().contains(9, 9)).isTrue();
    }

    @Test
    void everySettingSaidToTakeEffectChangesTheRecord() {
        Set<String> changing = new HashSet<>();
        Set<String> claimed = new HashSet<>();
        for (Setting<?> setting : TopicSettings.REGISTRY.all()) {
            if (setting.takesEffect()) {
                claimed.add(setting.key());
            }
            for (String value : List.of("2", "2000000", "true", "*", "compact", "gzip", "LogAppendTime")) {
                if (changes(setting, value)) {
                    changing.add(setting.key());
                }
            }
        }
        assertThat(changing).isEqualTo(claimed);
    }

    private static boolean changes(Setting<?> setting, String value) {
        String key = setting.key();
        Map<String, String> base =
                key.endsWith(".level") ? Map.of("compression.type", key.split("\\.", -1)[1]) : Map.of();
        try {
            return !resolve(base, Map.of(key, value)).equals(resolve(base, Map.of()));
        } catch (InvalidSettingException _) {
            return false;
        }
    }

    private static TopicConfig resolve(Map<String, String> broker, Map<String, String> topic) {
        return TopicConfig.resolve(broker.isEmpty() ? BROKER : BrokerConfig.of(broker), topic);
    }
}
