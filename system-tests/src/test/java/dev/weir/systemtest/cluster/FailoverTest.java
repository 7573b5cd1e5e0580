package dev.weir.systemtest.cluster;

import dev.weir.systemtest.fixture.Mode;
import dev.weir.systemtest.fixture.Store;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.Workload;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Brokers in each role fail in each way, under load. */
@ParameterizedClass
@EnumSource
class FailoverTest {
    private static final int PARTITIONS = 2;
    private static final Map<String, String> SMALL_SEGMENTS = Map.of("internal.segment.bytes", "200000");

    enum Role {
        LEADER,
        FOLLOWER,
        /** It leads the partitions too, so that two elections are needed. */
        CONTROLLER
    }

    enum Fault {
        KILLED,
        FROZEN,
        LOSES_ITS_DISK,
        MOVES
    }

    private static Site site;

    @Parameter
    Store.Kind store;

    @BeforeParameterizedClassInvocation
    static void start(Store.Kind store) throws IOException {
        site = new Site(store, 3, Map.of());
        // Brokers that differ in their threads and system calls must still work together.
        int id = 1;
        for (Mode mode : Mode.values()) {
            mode.with(Map.of()).forEach(site.broker(id++)::set);
        }
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        site.close();
    }

    @BeforeEach
    void repair() {
        site.repair();
    }

    static Stream<Arguments> failures() {
        return Stream.of(Fault.KILLED, Fault.FROZEN, Fault.LOSES_ITS_DISK)
                .flatMap(fault -> Stream.of(Role.values()).map(role -> Arguments.of(role, fault)));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("failures")
    @CsvSource("LEADER, MOVES")
    void nothingIsLostRepeatedOrReordered(Role role, Fault fault) {
        List<Integer> replicas = role == Role.CONTROLLER ? site.controllerLast().reversed() : site.controllerLast();
        WeirBroker victim = site.broker(replicas.get(role == Role.FOLLOWER ? 1 : 0));
        List<Integer> survivors =
                replicas.stream().filter(id -> id != victim.id()).toList();
        String topic = site.createTopic(PARTITIONS, replicas, SMALL_SEGMENTS);

        try (var workload = new Workload(site, topic, PARTITIONS, 1000)) {
            workload.awaitProgress(200);
            if (fault == Fault.FROZEN) {
                victim.freeze();
            } else {
                victim.kill();
            }
            site.awaitInSync(topic, survivors);
            workload.awaitProgress();

            switch (fault) {
                case KILLED -> victim.start();
                case FROZEN -> victim.thaw();
                case LOSES_ITS_DISK -> victim.wipeDisk().start();
                case MOVES -> victim.moveToNewAddress().start();
            }
            site.awaitInSync(topic, replicas);
            workload.awaitProgress();
            workload.stopAndVerify();
        }
        site.awaitIdenticalReplicas(topic);
    }

    /** The leader is back before anyone has had time to miss it, and must not lead from an empty log. */
    @Test
    void aLeaderThatComesStraightBackWithAnEmptyDiskLosesNothing() {
        List<Integer> replicas = site.controllerLast().reversed();
        String topic = site.createTopic(PARTITIONS, replicas, SMALL_SEGMENTS);
        try (var workload = new Workload(site, topic, PARTITIONS, 1000)) {
            workload.awaitProgress(200);
            site.broker(replicas.getFirst()).kill().wipeDisk().start();
            workload.awaitProgress();
            site.awaitInSync(topic, replicas);
            site.await(
                    "returns to its preferred leader", topic, partition -> partition.leaderId() == replicas.getFirst());
            workload.awaitProgress();
            workload.stopAndVerify();
        }
        site.awaitIdenticalReplicas(topic);
    }

    @Test
    void allBrokersKilledAtOnceLoseNothing() {
        List<Integer> replicas = site.controllerLast();
        String topic = site.createTopic(PARTITIONS, replicas, SMALL_SEGMENTS);
        try (var workload = new Workload(site, topic, PARTITIONS, 1000)) {
            workload.awaitProgress(200);
            site.cluster().brokers().forEach(WeirBroker::kill);
            site.cluster().start();
            workload.awaitProgress();
            site.awaitInSync(topic, replicas);
            workload.stopAndVerify();
        }
        site.awaitIdenticalReplicas(topic);
    }
}
