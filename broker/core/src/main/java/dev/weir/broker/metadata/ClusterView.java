package dev.weir.broker.metadata;

import dev.weir.broker.config.BrokerConfig;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The cluster at one moment. It never changes, and shares what is unchanged with the view before it. */
public interface ClusterView {
    /** The broker id under which settings for every broker are kept. */
    int ALL_BROKERS = -1;

    String clusterId();

    /** The controller's broker id, or -1 while there is none. */
    int controllerId();

    /** The brokers that are alive, by rising id. */
    List<BrokerInfo> brokers();

    /** The brokers that are registered but not alive, as they last ran, by rising id. */
    List<BrokerInfo> fencedBrokers();

    /** Null unless it is alive. */
    @Nullable
    BrokerInfo broker(int id);

    Collection<TopicState> topics();

    @Nullable
    TopicState topic(String name);

    @Nullable
    TopicState topic(UUID id);

    /** The topics that differ from an earlier view's, found without a visit to each of the rest. */
    List<TopicChange> changesSince(@Nullable ClusterView earlier);

    /** Settings altered at run time, for one broker or for {@link #ALL_BROKERS}. */
    Map<String, String> dynamicConfig(int brokerId);

    /** This broker's settings, with those altered at run time applied. The same object until they change. */
    BrokerConfig config();

    /** The copies that a broker has been ordered to delete and has not yet confirmed. */
    List<ReplicaId> deletionOrders(int brokerId);

    /** One topic id, created, changed or deleted. A re-created topic is a deletion followed by a creation. */
    record TopicChange(
            @Nullable TopicState before, @Nullable TopicState after) {}
}
