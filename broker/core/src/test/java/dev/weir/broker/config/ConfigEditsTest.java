package dev.weir.broker.config;

import static dev.weir.broker.config.ConfigEdits.Operation.APPEND;
import static dev.weir.broker.config.ConfigEdits.Operation.DELETE;
import static dev.weir.broker.config.ConfigEdits.Operation.SET;
import static dev.weir.broker.config.ConfigEdits.Operation.SUBTRACT;
import static dev.weir.protocol.ErrorCode.INVALID_CONFIG;
import static dev.weir.protocol.ErrorCode.INVALID_REQUEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.config.ConfigEdits.Edit;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigEditsTest {
    @Test
    void setAndDeleteLeaveOtherKeysAlone() {
        Map<String, String> current = Map.of("retention.ms", "1", "segment.ms", "2", "from.a.newer.broker", "3");

        assertThat(ConfigEdits.TOPIC.apply(
                        current, List.of(new Edit("retention.ms", SET, " 5 "), new Edit("segment.ms", DELETE, null))))
                .isEqualTo(Map.of("retention.ms", "5", "from.a.newer.broker", "3"));
    }

    @Test
    void listsAreEditedFromTheirDefaultWithoutRepeats() {
        Map<String, String> both = editTopic(new Edit("cleanup.policy", APPEND, "compact,Delete"));

        assertThat(both).isEqualTo(Map.of("cleanup.policy", "delete,compact"));
        assertThat(ConfigEdits.TOPIC.apply(both, List.of(new Edit("cleanup.policy", SUBTRACT, "DELETE"))))
                .isEqualTo(Map.of("cleanup.policy", "compact"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            retention.mss                         | 1      | the nearest is retention.ms
            retention.ms                          | -2     | from -1 up
            segment.bytes                         | 1000   | from 1048576
            cleanup.policy                        | shred  | delete, compact
            compression.gzip.level                | 0      | from 1 to 9
            min.insync.replicas                   | ''     | not empty
            remote.storage.enable                 | true   | no tiered storage
            leader.replication.throttled.replicas | 1:2:3  | partition:broker
            """)
    void aBadTopicSettingIsAnInvalidConfig(String key, String value, String message) {
        assertRefused(() -> ConfigEdits.TOPIC.validate(Map.of(key, value)), INVALID_CONFIG, message);
        assertRefused(() -> editTopic(new Edit(key, SET, value)), INVALID_CONFIG, message);
    }

    @Test
    void malformedEditsGetKafkasCodes() {
        Edit set = new Edit("retention.ms", SET, "1");

        assertRefused(() -> editTopic(set, set), INVALID_REQUEST, "twice");
        assertRefused(() -> editTopic(new Edit("retention.ms", SET, null)), INVALID_REQUEST, "no value");
        assertRefused(() -> editTopic(new Edit("retention.ms", APPEND, "1")), INVALID_CONFIG, "not a list");
        assertRefused(() -> ConfigEdits.Operation.of(4), INVALID_REQUEST, "4");
        assertRefused(
                () -> ConfigEdits.TOPIC.validate(Collections.singletonMap("retention.ms", null)),
                INVALID_CONFIG,
                "no value");
        assertRefused(
                () -> editTopic(new Edit("leader.replication.throttled.replicas", SET, "1:1,".repeat(10_000))),
                INVALID_CONFIG,
                "longer than");
    }

    @Test
    void compactionLagsMustBeInOrder() {
        assertRefused(
                () -> ConfigEdits.TOPIC.validate(Map.of("min.compaction.lag.ms", "2", "max.compaction.lag.ms", "1")),
                INVALID_CONFIG,
                "exceeds");
    }

    @Test
    void onlyDynamicBrokerSettingsCanBeAltered() {
        Map<String, String> dynamic = Map.of("log.retention.ms", "1", "leader.replication.throttled.rate", "2");

        assertThat(ConfigEdits.BROKER.validate(dynamic)).isEqualTo(dynamic);
        assertRefused(() -> ConfigEdits.BROKER.validate(Map.of("durability", "replicated")), INVALID_REQUEST, "file");
        assertRefused(
                () -> ConfigEdits.BROKER.validate(Map.of("log.retention.hours", "1")),
                INVALID_REQUEST,
                "alter log.retention.ms");
        assertRefused(
                () -> ConfigEdits.BROKER.validate(Map.of("num.io.threads", "1")),
                INVALID_REQUEST,
                "no meaning in Weir");
    }

    private static Map<String, String> editTopic(Edit... edits) {
        return ConfigEdits.TOPIC.apply(Map.of(), List.of(edits));
    }

    private static void assertRefused(ThrowingCallable edit, ErrorCode code, String message) {
        assertThatThrownBy(edit)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        ApiException.class, e -> assertThat(e.errorCode()).isEqualTo(code));
    }
}
