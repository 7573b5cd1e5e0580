package dev.weir.systemtest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.KafkaTool;
import dev.weir.systemtest.fixture.Programs;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import org.junit.jupiter.api.Test;

class ConnectionTest {
    private final Broker broker = Shared.broker();

    @Test
    void toolsSeeTheBrokerAndItsTopics() {
        String topic = Topics.create(broker, 1);
        assertThat(Programs.kcat(broker, "-L").result()).contains(broker.address(), topic);
        assertThat(KafkaTool.TOPICS.run(broker, "--list")).contains(topic);
    }
}
