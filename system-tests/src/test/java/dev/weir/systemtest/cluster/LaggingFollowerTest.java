package dev.weir.systemtest.cluster;

import static dev.weir.systemtest.fixture.Requests.BY_NAME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Store;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.Wire;
import dev.weir.systemtest.fixture.WirePartition;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A follower is frozen under a Lease so long that only its lag can take it out of the ISR. */
class LaggingFollowerTest {
    @ParameterizedTest
    @EnumSource
    @Execution(ExecutionMode.CONCURRENT)
    void holdsUpItsPartitionUntilItDropsOutAndLaterRejoins(Store.Kind store) throws IOException {
        try (var site = Site.start(store, 3, Map.of("broker.session.timeout.ms", 600_000))) {
            List<Integer> replicas = site.controllerLast();
            WeirBroker leader = site.broker(replicas.getFirst());
            WeirBroker follower = site.broker(replicas.get(1));
            String topic = site.createTopic(1, replicas, Map.of());
            String idle = site.createTopic(1, replicas, Map.of());
            String strict = site.createTopic(1, replicas, Map.of("min.insync.replicas", "3"));
            try (var log = new WirePartition(leader, topic, 0);
                    var strictLog = new WirePartition(leader, strict, 0);
                    Wire waiting = leader.connect()) {
                log.append(Batches.of("committed"));
                follower.freeze();

                appendWithOneAck(strictLog, "hidden");
                appendWithOneAck(log, "one ack");
                waiting.send(log.produceRequest(Batches.of("all acks")), BY_NAME);
                Await.until("the leader has both records", () -> gauge(leader, "log_end_offset", topic) == 3);
                assertThat(gauge(leader, "high_watermark", topic)).isEqualTo(1);
                assertThat(log.values()).containsExactly("committed");
                assertThat(log.endOffset()).isEqualTo(1);
                assertThat(waiting.hasAnswer()).isFalse();

                var answer = WirePartition.only(waiting.<ProduceResponseData>receive());
                assertThat(answer)
                        .returns((short) 0, PartitionProduceResponse::errorCode)
                        .returns(2L, PartitionProduceResponse::baseOffset);
                assertThat(log.values()).containsExactly("committed", "one ack", "all acks");
                List<Integer> others = List.of(leader.id(), replicas.getLast());
                site.awaitInSync(topic, others);
                assertThat(gauge(leader, "out_of_sync_replicas", topic)).isEqualTo(1);
                assertThat(gauge(leader, "in_sync_replicas", idle))
                        .as("an idle partition never lags")
                        .isEqualTo(3);

                site.awaitInSync(strict, others);
                assertThat(strictLog.errorFor(Batches.of("refused"))).isEqualTo(Errors.NOT_ENOUGH_REPLICAS);
                assertThat(strictLog.values()).isEmpty();

                follower.thaw();
                site.awaitInSync(topic, replicas);
                Await.value("the watermark moves", strictLog::values, List.of("hidden")::equals);
                site.awaitIdenticalReplicas(topic);
            }
        }
    }

    private static void appendWithOneAck(WirePartition log, String value) {
        assertThat(log.produce(log.produceRequest(Batches.of(value)).setAcks((short) 1))
                        .errorCode())
                .isZero();
    }

    private static long gauge(WeirBroker broker, String name, String topic) {
        return broker.metrics().sum("weir_partition_" + name, "topic=" + topic);
    }
}
