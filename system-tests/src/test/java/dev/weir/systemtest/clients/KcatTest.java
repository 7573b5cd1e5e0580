package dev.weir.systemtest.clients;

import static dev.weir.systemtest.fixture.Batches.NOW_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Child;
import dev.weir.systemtest.fixture.Programs;
import dev.weir.systemtest.fixture.Reading;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WirePartition;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** librdkafka, through kcat. */
class KcatTest {
    private final Broker broker = Shared.broker();

    @AutoClose
    private final WirePartition log = WirePartition.create(broker, Map.of());

    private final String topic = log.topic();

    @Test
    void listsBrokersAndTopics() {
        assertThat(Programs.kcat(broker, "-L").result())
                .contains("broker 1 at " + broker.address(), "topic \"" + topic + "\" with 1 partitions")
                .contains("partition 0, leader 1, replicas: 1, isrs: 1");
    }

    @Test
    void keepsKeysHeadersAndNulls() {
        Programs.kcat(broker, "-P", "-t", topic, "-K:", "-Z", "-H", "colour=red")
                .input("key:value\ngone:\n:keyless\n")
                .result();

        assertThat(consume(topic, "-Z", "-f", "%o %k %s %h\\n").result().lines())
                .containsExactly("0 key value colour=red", "1 gone NULL colour=red", "2 NULL keyless colour=red");
        assertThat(Reading.read(broker, topic, 1, 3))
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactly(tuple("key", "value"), tuple("gone", null), tuple(null, "keyless"));
    }

    @Test
    void producesIdempotently() {
        Programs.kcat(broker, "-P", "-t", topic, "-X", "enable.idempotence=true", "-X", "batch.num.messages=1")
                .input("a\nb\nc\n")
                .result();

        assertThat(log.values()).containsExactly("a", "b", "c");
        assertThat(log.readAtOnce().batches())
                .allMatch(RecordBatch::hasProducerId)
                .extracting(RecordBatch::baseSequence)
                .containsExactly(0, 1, 2);
    }

    @ParameterizedTest
    @CsvSource({"CreateTime, create", "LogAppendTime, logappend"})
    void seesBothKindsOfTimestamp(String type, String printed) {
        String stamped = Topics.create(broker, 1, Map.of("message.timestamp.type", type));
        Programs.kcat(broker, "-P", "-t", stamped).input("a\n").result();
        long timestamp = Reading.read(broker, stamped, 1, 1).getFirst().timestamp();

        assertThat(consume(stamped, "-J").result()).contains("\"tstype\":\"" + printed + "\"", "\"ts\":" + timestamp);
    }

    @Test
    void createsATopicByProducingToIt() {
        String created = Shared.uniqueName("auto");
        Programs.kcat(broker, "-P", "-t", created, "-X", "retry.backoff.ms=10")
                .input("a\n")
                .result();

        assertThat(consume(created).result()).isEqualTo("a\n");
    }

    @Test
    void reportsARecordThatIsTooLarge() {
        String small = Topics.create(broker, 1, Map.of("max.message.bytes", 200));
        Child kcat = Programs.kcat(broker, "-P", "-t", small).input("x".repeat(300) + "\n");

        assertThat(kcat.exitCode()).isNotZero();
        assertThat(kcat.stderr()).contains("Broker: Message size too large");
    }

    @Test
    void startsAtATimeOrBeforeTheEnd() {
        log.append(Batches.timed(CompressionType.SNAPPY, 10, 20, 30));

        assertThat(Programs.kcat(broker, "-Q", "-t", topic + ":0:" + (NOW_MS + 15))
                        .result())
                .contains("offset 1");
        assertThat(consume(topic, "-o", "s@" + (NOW_MS + 15)).result()).isEqualTo("at 20\nat 30\n");
        assertThat(consume(topic, "-o", "-1").result()).isEqualTo("at 30\n");
    }

    @Test
    void resetsAPositionThatIsOutOfRangeAsTold() {
        log.append(Batches.of("a", "b"));

        assertThat(consume(topic, "-o", 99, "-X", "auto.offset.reset=earliest").result())
                .isEqualTo("a\nb\n");
        assertThat(consume(topic, "-o", 99, "-X", "auto.offset.reset=latest").result())
                .isEmpty();
        Child refusing = consume(topic, "-o", 99, "-X", "auto.offset.reset=error");
        assertThat(refusing.exitCode()).isNotZero();
        assertThat(refusing.stderr()).contains("Offset out of range");
    }

    @Test
    void readsAsAGroupAndCarriesOnFromItsCommit() {
        String group = Shared.uniqueName("group");
        for (String value : List.of("a", "b")) {
            log.append(Batches.of(value));
            Child member = Programs.kcat(
                    broker, "-G", group, "-e", "-X", "auto.offset.reset=earliest", "-X", "fetch.wait.max.ms=10", topic);

            assertThat(member.result()).isEqualTo(value + "\n");
        }
    }

    /** Reads to the end. */
    private Child consume(String name, Object... options) {
        Stream<Object> always =
                Stream.of("-C", "-t", name, "-e", "-X", "fetch.wait.max.ms=10", "-X", "fetch.error.backoff.ms=10");
        return Programs.kcat(
                broker, Stream.concat(always, Arrays.stream(options)).toArray());
    }
}
