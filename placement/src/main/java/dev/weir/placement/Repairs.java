package dev.weir.placement;

import static dev.weir.placement.Choice.NONE;
import static dev.weir.placement.Choice.lowest;

import dev.weir.placement.Broker.State;

/** Makes the changes that a partition must have, with the fewest copies. Balance only breaks ties here. */
final class Repairs {
    private final Layout layout;
    private final Choice choice;

    Repairs(Layout layout, Choice choice) {
        this.layout = layout;
        this.choice = choice;
    }

    /** Leaves the partition with this many replicas, none of them on a draining broker. */
    void resize(int p, int replicationFactor) {
        for (int broker : layout.replicas(p)) {
            if (layout.state(broker) == State.DRAINING) {
                layout.drop(p, broker);
            }
        }
        while (layout.replicas(p).length > replicationFactor) {
            layout.drop(p, mostExpendable(p));
        }
        while (layout.replicas(p).length < replicationFactor) {
            int taker = bestTaker(p);
            if (taker == NONE) {
                Partition partition = layout.partition(p);
                throw new PlacementException(partition.name() + " needs " + replicationFactor
                        + " brokers and can have only " + layout.replicas(p).length + ": no other is up, takes replicas"
                        + " and has " + partition.bytes() + " bytes free");
            }
            layout.add(p, taker);
        }
    }

    /** Moves replicas out of racks that have two more than another rack with room. */
    void spreadOverRacks(int p) {
        while (sharesARack(p)) {
            int giver = choice.first(
                    b -> layout.holds(p, b) && layout.isOpen(b),
                    lowest(b -> -layout.inRackOf(p, b), b -> -layout.replicaCount(b)));
            int taker = bestTaker(p);
            if (giver == NONE || taker == NONE || layout.inRackOf(p, taker) + 2 > layout.inRackOf(p, giver)) {
                return;
            }
            layout.move(p, giver, taker);
        }
    }

    private boolean sharesARack(int p) {
        for (int broker : layout.replicas(p)) {
            if (layout.inRackOf(p, broker) > 1) {
                return true;
            }
        }
        return false;
    }

    /** A replica that is down goes before racks are weighed: the ones that stay must be able to take over. */
    private int mostExpendable(int p) {
        return choice.first(
                b -> layout.holds(p, b),
                lowest(
                        b -> layout.state(b) == State.DOWN ? 0 : 1,
                        b -> -layout.inRackOf(p, b),
                        b -> layout.isOpen(b) ? 1 : 0,
                        b -> b == layout.originalReplicas(p)[0] ? 1 : 0,
                        b -> -layout.replicaCount(b)));
    }

    private int bestTaker(int p) {
        return choice.first(
                b -> layout.canTake(p, b), lowest(b -> layout.inRackOf(p, b), layout::replicaCount, layout::bytes));
    }
}
