package dev.weir.systemtest.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Store;
import dev.weir.systemtest.fixture.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StoreOutageTest {
    private static final Duration OUTAGE = Duration.ofMinutes(1);
    private static final Duration TWO_LEASES = Duration.ofSeconds(8);
    private static final int PARTITIONS = 3;

    @ParameterizedTest
    @EnumSource
    @Execution(ExecutionMode.CONCURRENT)
    void trafficGoesOnAndNobodyIsFencedAfterwards(Store.Kind kind) throws IOException {
        try (var site = Site.start(kind, 3, Map.of())) {
            String topic = Shared.uniqueName("topic");
            Await.result(site.adminNow()
                    .createTopics(List.of(new NewTopic(topic, PARTITIONS, (short) 3)))
                    .all());
            try (var workload = new Workload(site, topic, PARTITIONS, 200)) {
                workload.awaitProgress();
                site.awaitInSync(topic, List.of(1, 2, 3));
                site.await(
                        "is led as preferred",
                        topic,
                        partition ->
                                partition.leaderId() == partition.replicaNodes().getFirst());
                site.awaitGauge("weir_store_reachable", 1);
                site.store().goAway();
                var before = Site.partitions(site.broker(1), topic);

                site.awaitGauge("weir_store_reachable", 0);
                Await.throughout(OUTAGE, () -> {
                    workload.awaitProgress();
                    site.cluster()
                            .brokers()
                            .forEach(broker -> assertThat(broker.httpGet("/q/health"))
                                    .contains("UP")
                                    .doesNotContain("DOWN"));
                });
                site.store().comeBack();
                site.awaitGauge("weir_store_reachable", 1);

                Await.until(
                        "the controller writes again",
                        () -> !site.createTopic(1, List.of(1, 2, 3), Map.of()).isEmpty());
                Await.throughout(
                        TWO_LEASES,
                        () -> site.cluster()
                                .brokers()
                                .forEach(broker -> assertThat(Site.partitions(broker, topic))
                                        .as("leaders, epochs and ISRs")
                                        .isEqualTo(before)));
                workload.stopAndVerify();
            }
        }
    }
}
