package dev.weir.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConstantsAgainstKafkaTest {
    @Test
    void errorCodes() {
        assertThat(ErrorCode.values()).hasSameSizeAs(Errors.values());
        for (Errors kafkas : Errors.values()) {
            ErrorCode ours = ErrorCode.forCode(kafkas.code());
            assertThat(ours.name()).isEqualTo(kafkas.name());
            assertThat(ours.code()).isEqualTo(kafkas.code());
            assertThat(ours.retriable()).as(ours.name()).isEqualTo(kafkas.exception() instanceof RetriableException);
        }
        assertThat(ErrorCode.forCode(Short.MAX_VALUE)).isEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR);
        assertThat(ErrorCode.forCode((short) -2)).isEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR);
    }

    @ParameterizedTest
    @EnumSource
    void apiKeys(ApiKey ours) {
        ApiKeys kafkas = ApiKeys.valueOf(ours.name());
        assertThat(ApiKey.forId(kafkas.id)).isEqualTo(ours);
        assertThat(ours.id()).isEqualTo(kafkas.id);
        assertThat(ours.title()).isEqualTo(kafkas.name);
        assertThat(ours.lowestVersion()).isEqualTo(kafkas.oldestVersion());
        assertThat(ours.highestVersion()).isEqualTo(kafkas.latestVersion(false));
        for (short version = ours.lowestVersion(); ours.supports(version); version++) {
            assertThat(ours.requestHeaderVersion(version)).isEqualTo(kafkas.requestHeaderVersion(version));
            assertThat(ours.responseHeaderVersion(version)).isEqualTo(kafkas.responseHeaderVersion(version));
        }
    }

    @Test
    void unknownApiKeys() {
        assertThat(ApiKey.forId(-1)).isNull();
        assertThat(ApiKey.forId(ApiKeys.LEADER_AND_ISR.id)).isNull();
    }

    @Test
    void uuids() {
        SplittableRandom random = Seeds.random("uuids");
        for (int i = 0; i < 1000; i++) {
            UUID id = Uuids.random(random);
            String kafkas = new Uuid(id.getMostSignificantBits(), id.getLeastSignificantBits()).toString();
            assertThat(Uuids.toString(id)).isEqualTo(kafkas).doesNotStartWith("-");
            assertThat(Uuids.parse(kafkas)).isEqualTo(id);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "AAAA", "AAAAAAAAAAAAAAAAAAAA==", "AAAAAAAAAAAAAAAAAAAAA/"})
    void textThatIsNoUuid(String text) {
        assertThatThrownBy(() -> Uuids.parse(text)).hasMessageContaining("is not an id");
    }

    @Test
    void topicNames() {
        for (String name : new String[] {"", ".", "..", "...", "../x", "x".repeat(249), "x".repeat(250)}) {
            assertThat(TopicNames.isValid(name)).as(name).isEqualTo(Topic.isValid(name));
        }
        for (char c = 0; c < 300; c++) {
            assertThat(TopicNames.isValid("a" + c)).as("a" + c).isEqualTo(Topic.isValid("a" + c));
        }
    }
}
