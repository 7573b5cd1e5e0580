package dev.weir.broker.metadata;

import java.util.function.Consumer;

/** This broker's knowledge of its cluster. Safe on any thread, and never waits. */
public interface Cluster {
    BrokerInfo self();

    /** The newest view that is saved on this broker's disk and that every subscriber has been given. */
    ClusterView view();

    /** Gives the subscriber the current view and each later one, on the control loop. */
    void subscribe(Consumer<ClusterView> subscriber);

    /** False once this broker's Lease may have expired in the eyes of others. Cheap enough for every append. */
    boolean holdsLease();
}
