package dev.weir.broker.controller;

import static dev.weir.broker.controller.TestCluster.aliveIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.SavedViews;
import dev.weir.broker.metadata.ShardCodec;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.metadata.ShardState;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.CreateTopicsResponse;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Outages, stalled watches, lost answers and rival controllers. Broker 0 is the controller at first. */
class StoreTroubleTest {
    private final TestCluster cluster = TestCluster.of(3);

    @BeforeEach
    void createTopic() {
        cluster.create("orders", 1, 2, 0);
        cluster.runFor(2_000);
    }

    @Test
    void anOutageLeavesTheViewAsItWasAndFencesNobodyAfterwards() {
        ClusterView before = cluster.view();

        cluster.store.goDown();
        cluster.runFor(60_000);
        assertThat(cluster.view()).isSameAs(before);
        assertThat(cluster.broker(1).member.holdsLease()).isFalse();
        assertThat(cluster.broker(1).metric("weir_store_reachable")).isZero();
        assertThat(cluster.await(cluster.broker(1).client().nextProducerId())).isNotNegative();

        // The controller gets through first, and sees the others' Leases a minute old.
        cluster.store.cutOff(1);
        cluster.store.cutOff(2);
        cluster.store.comeBack();
        cluster.runFor(2_000);
        cluster.store.reconnect(1);
        cluster.store.reconnect(2);
        cluster.runFor(20_000);

        assertThat(cluster.partition("orders")).isEqualTo(before.topic("orders").partition(0));
        assertThat(cluster.view().controllerId()).isZero();
        assertThat(cluster.running()).allMatch(broker -> broker.member.holdsLease());
    }

    @Test
    void aBrokerLostDuringAnOutageIsFencedWhenTheStoreReturns() {
        cluster.store.goDown();
        cluster.broker(1).kill();
        cluster.runFor(10_000);
        assertThat(cluster.partition("orders").leader()).isEqualTo(1);

        cluster.store.comeBack();

        assertThat(cluster.millisUntilAllSee(
                        view -> view.topic("orders").partition(0).leader() == 2))
                .isLessThan(100);
    }

    @Test
    void aRequestDuringAnOutageTimesOutAndIsNotCarriedOutLater() {
        cluster.store.goDown();
        cluster.settle();

        CreateTopicsResponse response =
                cluster.administer(Requests.create(Requests.topic("late", 1, 1)).timeoutMs(3_000));
        cluster.store.comeBack();
        cluster.runFor(5_000);

        assertThat(response.topics.getFirst().errorCode).isEqualTo(ErrorCode.REQUEST_TIMED_OUT.code());
        assertThat(response.topics.getFirst().errorMessage).contains("metadata store");
        assertThat(cluster.view().topic("late")).isNull();
    }

    @Test
    void aSilentlyStalledWatchCondemnsNobody() {
        cluster.store.stallWatch(0);
        cluster.store.stallWatch(2);
        cluster.runFor(30_000);
        cluster.store.resumeWatch(0);
        cluster.store.resumeWatch(2);
        cluster.runFor(10_000);

        assertThat(cluster.partition("orders").version()).isZero();
        assertThat(cluster.broker(0).metric("weir_controller_terms_total")).isEqualTo(1);
    }

    @Test
    void aBrokerCutOffFromTheStoreKnowsItsLeaseIsGoneBeforeItIsReplaced() {
        cluster.store.cutOff(1);

        cluster.millisUntil(() -> cluster.partition("orders").leader() == 2);

        assertThat(cluster.broker(1).member.holdsLease()).isFalse();
    }

    @Test
    void aLapsedLeaseCountsAgainOnlyWithAFreshView() {
        TestBroker old = cluster.broker(1);
        cluster.store.stallWatch(1);
        cluster.store.cutOff(1);
        cluster.runFor(10_000);

        cluster.store.reconnect(1);
        cluster.millisUntil(old.member::holdsLease);

        assertThat(old.view().topic("orders").partition(0).leader()).isEqualTo(2);
    }

    @Test
    void aNewControllerStampsEveryShardBeforeItDecidesForAnyone() {
        List<ShardState> written = new ArrayList<>();
        cluster.store.onShardWritten(
                (_, shard) -> written.add(ShardCodec.decode(shard.payload(), ShardState.UNWRITTEN)));
        // The request arrives while the term is being prepared, which waits for broker 1.
        cluster.network.cut(0, 1);
        cluster.store.cutOff(0);
        cluster.settle();
        cluster.store.reconnect(0);
        cluster.simulation.after(500, cluster.network::healAll);

        cluster.create("later", 1);

        assertThat(written)
                .hasSize(ShardState.COUNT + 1)
                .allMatch(shard -> shard.history().termNumber() == 2);
        assertThat(written.subList(0, ShardState.COUNT))
                .noneMatch(shard -> shard.topics().containsKey("later"));
    }

    @Test
    void aControllerThatWasReplacedUnawaresWritesNothing() {
        TestBroker deposed = cluster.broker(0);
        cluster.store.stallWatch(0);
        deposed.platform.freeze();
        cluster.runFor(6_000);
        cluster.create("contested", 1);
        Set<Integer> writers = new HashSet<>();
        cluster.store.onShardWritten((writer, _) -> writers.add(writer));

        Future<Response> answer =
                deposed.client().administer(Requests.create(Requests.assigned("contested", new int[] {0})), (short) 7);
        deposed.platform.thaw();
        cluster.runFor(2_000);
        cluster.store.resumeWatch(0);

        assertThat(((CreateTopicsResponse) cluster.await(answer)).topics.getFirst().errorCode)
                .isEqualTo(ErrorCode.TOPIC_ALREADY_EXISTS.code());
        assertThat(writers).doesNotContain(0);
        assertThat(cluster.partition("contested").replicas()).containsExactly(1);
    }

    @Test
    void aControllerThatMeetsAHigherTermEndsItsOwn() {
        MetadataStore.Shard stored = cluster.store.contents().shards().get(5);
        ShardState state = ShardCodec.decode(stored.payload(), ShardState.UNWRITTEN);
        ShardState rivals = new ShardState(
                state.clusterId(),
                state.history().next(7, 1234),
                state.brokers(),
                state.topics(),
                state.deletionOrders(),
                state.retiredEpochs(),
                state.brokerSettings(),
                state.nextProducerId());

        cluster.await(cluster.store
                .open(-1, cluster.simulation.platform(1))
                .writeShard(5, ShardCodec.encode(rivals), stored.version()));
        cluster.runFor(2_000);

        assertThat(cluster.broker(1).shards()).allMatch(shard -> shard.history().termNumber() == 8);
    }

    @Test
    void producerIdsAreNeverRepeatedThroughRestartsAndLostAnswers() {
        List<Long> ids = new ArrayList<>();
        cluster.store.loseAnswers(0.02);
        for (int round = 0; round < 6; round++) {
            for (TestBroker broker : cluster.running()) {
                ids.add(cluster.await(broker.client().nextProducerId()));
                ids.add(cluster.await(broker.client().nextProducerId()));
            }
            cluster.broker(round % 3).restart();
        }

        assertThat(ids).hasSize(36).doesNotHaveDuplicates();
        assertThat(aliveIn(cluster.broker(2).view())).contains(2);
    }

    @Test
    void aBlockOfProducerIdsIsFollowedByAnother() {
        TestBroker broker = cluster.broker(1);
        List<Future<Long>> ids = new ArrayList<>();

        broker.platform.runOn(broker.platform.controlLoop(), () -> {
            for (int i = 0; i < ProducerIds.BLOCK + 10; i++) {
                ids.add(broker.client().nextProducerId());
            }
        });
        cluster.await(ids.getLast());
        ids.add(Future.succeededFuture(cluster.await(cluster.broker(2).client().nextProducerId())));

        assertThat(ids.stream().map(Future::result).distinct().count()).isEqualTo(ProducerIds.BLOCK + 11);
    }

    @Test
    void aViewIsOnDiskBeforeAnyoneActsOnIt() throws IOException {
        TestBroker broker = cluster.broker(2);
        broker.member.subscribe(view -> {
            if (view.topic("fresh") != null) {
                broker.losePower();
            }
        });

        cluster.await(cluster.broker(0).client().ensureTopic("fresh"));
        cluster.millisUntil(broker.platform::isDead);

        ShardCopy saved =
                new SavedViews(broker.disk, TestBroker.FOLDER).shards().get(ShardState.indexOf("fresh"));
        assertThat(saved.state().topics()).containsKey("fresh");
    }

    @Test
    void aViewThatCannotBeSavedStopsTheBroker() {
        TestBroker broker = cluster.broker(2);
        broker.expectHalt();
        broker.disk.failSyncs(_ -> true);

        cluster.await(cluster.broker(0).client().ensureTopic("fresh"));
        cluster.settle();

        assertThat(broker.haltedBecause).contains("could not be saved");
        assertThat(broker.view().topic("fresh")).isNull();
    }

    @Test
    void anOrderToDeleteIsKeptUntilItsBrokerConfirms() {
        cluster.broker(2).kill();
        cluster.delete("orders");
        cluster.broker(0).restart();
        cluster.runFor(30_000);
        assertThat(cluster.stored("orders").deletionOrders()).singleElement().matches(order -> order.brokerId() == 2);

        cluster.broker(2).start();
        cluster.settle();

        assertThat(cluster.broker(2).deleted).hasSize(1);
        assertThat(cluster.stored("orders").deletionOrders()).isEmpty();
    }

    @Test
    void aShorterLeaseFindsASilentBrokerSooner() {
        TestCluster quick = TestCluster.of(2, Map.of("broker.session.timeout.ms", "1000"));
        quick.runFor(1_000);

        quick.broker(1).platform.freeze();

        assertThat(quick.millisUntilAllSee(view -> view.broker(1) == null)).isBetween(800L, 1_100L);
    }
}
