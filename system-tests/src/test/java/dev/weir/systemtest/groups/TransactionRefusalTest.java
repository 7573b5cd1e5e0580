package dev.weir.systemtest.groups;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Child;
import dev.weir.systemtest.fixture.Programs;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A transactional producer fails at once, instead of retrying until it times out. */
class TransactionRefusalTest {
    private final Broker broker = Shared.weir();

    @Test
    void theJavaProducerGivesUpAndSaysWhy() {
        try (var producer = broker.producer(Map.of("transactional.id", "transfers"))) {
            assertThatThrownBy(producer::initTransactions).hasStackTraceContaining("does not support transactions");
        }
    }

    @Test
    void kcatGivesUpAndSaysWhy() {
        try (Child kcat =
                Programs.kcat(broker, "-P", "-t", Topics.create(broker, 1), "-X", "transactional.id=transfers")) {
            assertThat(kcat.exitCode()).isNotZero();
            assertThat(kcat.stderr()).contains("does not support transactions");
        }
    }
}
