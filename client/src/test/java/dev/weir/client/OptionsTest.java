package dev.weir.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.client.consumer.Assignor;
import dev.weir.client.consumer.ConsumerOptions;
import dev.weir.client.producer.Acks;
import dev.weir.client.producer.ProducerOptions;
import dev.weir.protocol.record.Compression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    @Test
    void readsKafkasProperties() {
        var properties = new Properties();
        properties.put("bootstrap.servers", List.of("PLAINTEXT://one:9092", " [::1]:9093"));
        properties.put("acks", -1);
        properties.put("compression.type", "Zstd ");
        properties.put("key.serializer", "org.example.Anything");

        var options = new ProducerOptions(new ProducerOptions().setProperties(properties));

        assertThat(options.get(ClientOptions.BOOTSTRAP_SERVERS))
                .containsExactly(new Address("one", 9092), new Address("::1", 9093));
        assertThat(options.get(ProducerOptions.ACKS)).isEqualTo(Acks.ALL);
        assertThat(options.get(ProducerOptions.COMPRESSION_TYPE)).isEqualTo(Compression.ZSTD);
        assertThat(new ConsumerOptions()
                        .setProperty(
                                "partition.assignment.strategy",
                                "org.apache.kafka.clients.consumer.RangeAssignor, roundrobin")
                        .get(ConsumerOptions.ASSIGNORS))
                .containsExactly(Assignor.RANGE, Assignor.ROUND_ROBIN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            acks              | 2         | acks must be one of -1, 0, 1, all, not '2'
            linger.ms         | -1        | linger.ms must be a number from 0 to 2147483647, not '-1'
            bootstrap.servers | host      | bootstrap.servers must be a list of host:port, not 'host'
            bootstrap.servers | SSL://a:1 | bootstrap.servers must be a list of host:port, not 'SSL://a:1'
            security.protocol | SSL       | security.protocol must be one of plaintext, not 'SSL'
            transactional.id  | orders    | ProducerOptions has no option transactional.id
            """)
    void namesWhatIsWrong(String name, String value, String message) {
        assertThatThrownBy(() -> new ProducerOptions().setProperty(name, value))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage(message);
    }

    @ParameterizedTest
    @CsvSource({"acks, 0", "acks, 1", "retries, 0"})
    void idempotenceGivesWayOnlyIfItWasNotAskedFor(String name, String value) {
        var options = new ProducerOptions();
        assertThat(options.isIdempotent()).isTrue();
        assertThat(options.setProperty(name, value).isIdempotent()).isFalse();
        assertThatThrownBy(options.setIdempotent(true)::isIdempotent).hasMessageContaining("enable.idempotence needs");
    }

    @Test
    void theManualListsEveryOptionAndItsNumericDefault() throws IOException {
        String manual = Files.readString(Path.of("../docs/client.md"));
        for (ClientOptions<?> options : List.of(new ProducerOptions(), new ConsumerOptions())) {
            for (Option<?> option : options.known()) {
                Object value = option.defaultValue();
                boolean plain = value instanceof Number || value instanceof Boolean;
                assertThat(manual).contains("| `" + option.name() + "` |" + (plain ? " `" + value + "`" : ""));
            }
        }
    }
}
