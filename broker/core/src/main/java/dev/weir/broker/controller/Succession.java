package dev.weir.broker.controller;

import dev.weir.broker.controller.decision.Restoration;
import dev.weir.broker.controller.message.PlainQuestion;
import dev.weir.broker.controller.message.ShardWanted;
import dev.weir.broker.controller.message.ViewPositions;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.History;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.runtime.Loop;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a controller does before it writes: it makes sure that the store has all that any running broker has seen, or,
 * if a restore is asked for, gathers the brokers' views to rebuild it from. Runs on the control loop.
 */
final class Succession {
    private final Loop loop;
    private final MetadataStore store;
    private final Identity identity;
    private final Peers peers;
    private final ControllerSeat seat;
    private final ViewPublisher publisher;
    private final long leaseMs;

    /** A reason not to begin a term that the operator needs to know. */
    static final class BlockedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        BlockedException(String message) {
            super(message, null, false, false);
        }
    }

    Succession(
            Loop loop,
            MetadataStore store,
            Identity identity,
            Peers peers,
            ControllerSeat seat,
            ViewPublisher publisher,
            long leaseMs) {
        this.loop = loop;
        this.store = store;
        this.identity = identity;
        this.peers = peers;
        this.seat = seat;
        this.publisher = publisher;
        this.leaseMs = leaseMs;
    }

    /** The brokers are asked first, so that none can have seen more than the read merely because it came later. */
    Future<Term.Start> prepare() {
        return peers.askEach(peers.everyone(), Call.POSITIONS, _ -> new PlainQuestion(), leaseMs)
                .compose(views -> readWhileSeated().compose(found -> examine(found, views)));
    }

    private Future<StoreSnapshot> readWhileSeated() {
        Consumer<@Nullable Lease> corrector = seat.corrector();
        return loop.receive(store.read()).compose(contents -> {
            StoreSnapshot found = new StoreSnapshot(contents, publisher.newest());
            Lease lease = found.lease(ControllerSeat.LEASE);
            if (lease == null || !lease.holder().equals(BrokerLease.holder(identity.broker()))) {
                corrector.accept(lease);
                return Future.failedFuture("the controller's Lease has changed hands");
            }
            return Future.succeededFuture(found);
        });
    }

    private Future<Term.Start> examine(StoreSnapshot found, Map<Integer, ViewPositions> views) {
        String foreign = found.whyForeign(identity.clusterId());
        if (foreign != null) {
            throw new BlockedException("The metadata store " + foreign);
        }
        RestoreRequest restore = found.restoreRequest();
        if (restore != null && restore.clusterId().equals(identity.clusterId())) {
            return gatherCopies(found, views).map(copies -> rebuild(copies, found, views, restore));
        }
        views.forEach((brokerId, view) -> {
            List<History.Position> positions = IntStream.range(0, ShardState.COUNT)
                    .mapToObj(index -> position(view, index))
                    .toList();
            String flaw = found.whyOffHistory(positions, "broker " + brokerId);
            if (flaw != null) {
                throw new BlockedException("The metadata store " + flaw);
            }
        });
        List<ShardState> states = found.shards().stream().map(ShardCopy::state).toList();
        return Future.succeededFuture(new Term.Start(nextTermNumber(states.stream()), states, found.versions(), null));
    }

    /** For each shard, the store's copy and those of every broker that has seen something else. */
    private Future<List<List<ShardState>>> gatherCopies(StoreSnapshot found, Map<Integer, ViewPositions> views) {
        List<List<ShardState>> copies = new ArrayList<>();
        List<Future<?>> gathered = new ArrayList<>();
        for (int index = 0; index < ShardState.COUNT; index++) {
            List<ShardState> ofShard =
                    new ArrayList<>(List.of(found.shards().get(index).state()));
            ShardWanted wanted = new ShardWanted().index(index);
            Future<?> inTurn = Future.succeededFuture();
            for (Map.Entry<Integer, ViewPositions> view : views.entrySet()) {
                inTurn = inTurn.compose(_ -> fetchIfNew(view.getKey(), view.getValue(), wanted, ofShard));
            }
            copies.add(ofShard);
            gathered.add(inTurn);
        }
        return Future.all(gathered).map(copies);
    }

    private Future<Void> fetchIfNew(int brokerId, ViewPositions view, ShardWanted wanted, List<ShardState> copies) {
        if (copies.stream().anyMatch(copy -> copy.history().includes(position(view, wanted.index)))) {
            return Future.succeededFuture();
        }
        return peers.ask(brokerId, Call.SAVED_SHARD, wanted, leaseMs)
                .map(saved -> copies.add(ShardCopy.UNWRITTEN.read(saved.payload).state()))
                .mapEmpty();
    }

    private Term.Start rebuild(
            List<List<ShardState>> copies,
            StoreSnapshot found,
            Map<Integer, ViewPositions> views,
            RestoreRequest restore) {
        List<List<ShardState>> newest = copies.stream().map(Restoration::newest).toList();
        Set<Integer> absent = new TreeSet<>();
        newest.forEach(ofShard -> ofShard.forEach(copy -> absent.addAll(Restoration.witnesses(copy))));
        absent.removeAll(views.keySet());
        List<Integer> awaited = absent.stream()
                .filter(brokerId -> !restore.without().contains(brokerId))
                .toList();
        if (!awaited.isEmpty()) {
            throw new BlockedException("The restore waits for brokers " + awaited
                    + ". Start them, or run `weir restore FILE --without ID` for those that are lost for good");
        }
        List<ShardState> states = new ArrayList<>();
        for (int index = 0; index < ShardState.COUNT; index++) {
            Set<Integer> blank = new TreeSet<>(absent);
            for (BrokerRecord broker : newest.get(index).getFirst().brokers().values()) {
                ViewPositions view = views.get(broker.info().id());
                if (view != null
                        && (view.revisions[index] == 0
                                || !view.diskId.equals(broker.info().diskId()))) {
                    blank.add(broker.info().id());
                }
            }
            states.add(Restoration.rebuild(identity.clusterId(), newest.get(index), absent, blank));
        }
        return new Term.Start(nextTermNumber(copies.stream().flatMap(List::stream)), states, found.versions(), restore);
    }

    private static long nextTermNumber(Stream<ShardState> states) {
        return states.mapToLong(state -> state.history().termNumber()).max().orElse(0) + 1;
    }

    private static History.Position position(ViewPositions view, int index) {
        return new History.Position(view.revisions[index], view.termIds[index]);
    }
}
