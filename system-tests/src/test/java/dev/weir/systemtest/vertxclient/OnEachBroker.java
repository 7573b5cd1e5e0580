package dev.weir.systemtest.vertxclient;

import dev.weir.protocol.TopicPartition;
import dev.weir.systemtest.fixture.Broker;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a subclass's tests against Weir and against Apache Kafka, each with a rig of its own. */
@ParameterizedClass
@EnumSource(Target.class)
abstract class OnEachBroker {
    @Parameter
    Target target;

    Broker broker;
    Rig rig;

    @BeforeEach
    void connect() {
        broker = target.broker();
        rig = new Rig(broker);
    }

    @AfterEach
    void disconnect() {
        rig.close();
    }

    TopicPartition filledPartition(int records) {
        var partition = new TopicPartition(rig.topic(1), 0);
        rig.fill(partition, 0, records);
        return partition;
    }
}
