package dev.weir.systemtest.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Child;
import dev.weir.systemtest.fixture.Configs;
import dev.weir.systemtest.fixture.Programs;
import dev.weir.systemtest.fixture.Store;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.Workload;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The store loses what it held, and {@code weir restore} rebuilds it from the brokers' disks. */
@ParameterizedClass
@EnumSource
class StoreRestoreTest {
    private static final List<Integer> ALL = List.of(1, 2, 3);
    private static final int PARTITIONS = 2;

    private static Site site;

    @Parameter
    Store.Kind store;

    private interface Damage {
        void inflict() throws IOException;
    }

    enum Loss {
        WIPED,
        ROLLED_BACK
    }

    @BeforeParameterizedClassInvocation
    static void layOut(Store.Kind store) throws IOException {
        site = new Site(store, 3, Map.of());
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        site.close();
    }

    @BeforeEach
    void repair() {
        site.repair();
    }

    @ParameterizedTest
    @EnumSource
    void whileTheBrokersRun(Loss loss) throws IOException {
        Damage damage = prepare(loss);
        String topic = site.createTopic(PARTITIONS, ALL, Map.of("retention.ms", "123456789"));
        try (var workload = new Workload(site, topic, PARTITIONS, 500)) {
            workload.awaitProgress();
            int epoch = site.awaitInSync(topic, ALL).leaderEpoch();

            damage.inflict();
            site.awaitGauge("weir_store_followed", 0);
            workload.awaitProgress();
            assertThat(restore().result()).contains("is restored");

            site.awaitGauge("weir_store_followed", 1);
            site.await("is in a later epoch", topic, partition -> partition.leaderEpoch() > epoch);
            assertThat(Configs.describe(site.adminNow(), Configs.topic(topic))
                            .get("retention.ms")
                            .value())
                    .isEqualTo("123456789");
            site.awaitInSync(topic, ALL);
            site.broker(1).kill();
            workload.awaitProgress();
            workload.stopAndVerify();
        }
    }

    @ParameterizedTest
    @EnumSource
    void whileTheBrokersAreDown(Loss loss) throws IOException {
        Damage damage = prepare(loss);
        String topic = site.createTopic(PARTITIONS, ALL, Map.of());
        try (var workload = new Workload(site, topic, PARTITIONS, 500)) {
            workload.awaitProgress();
            site.cluster().brokers().forEach(WeirBroker::kill);

            damage.inflict();
            Child refusing = site.broker(1).launch();
            assertThat(refusing.exitCode()).isEqualTo(1);
            assertThat(refusing.stderr()).hasLineCount(1).contains("weir restore");
            restore().result();
            site.cluster().start();

            workload.awaitProgress();
            site.awaitInSync(topic, ALL);
            workload.stopAndVerify();
        }
        site.awaitIdenticalReplicas(topic);
    }

    /** A backup is from before the test's topic. */
    private static Damage prepare(Loss loss) throws IOException {
        if (loss == Loss.WIPED) {
            return site.store()::wipe;
        }
        site.cluster().brokers().forEach(WeirBroker::freeze);
        var backup = site.store().backUp();
        site.cluster().brokers().forEach(WeirBroker::thaw);
        return backup::restore;
    }

    private static Child restore() {
        return Programs.weir("restore", Map.of(), "restore", site.broker(2).settingsFile());
    }
}
