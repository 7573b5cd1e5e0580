package dev.weir.server;

import static dev.weir.broker.config.BrokerSettings.KUBERNETES_CLUSTER;
import static dev.weir.broker.config.BrokerSettings.KUBERNETES_KUBECONFIG;
import static dev.weir.broker.config.BrokerSettings.KUBERNETES_NAMESPACE;
import static dev.weir.broker.config.BrokerSettings.METADATA_STORE;

import dev.weir.broker.Broker;
import dev.weir.broker.StoreFactory;
import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.disk.Disk;
import dev.weir.server.kubernetes.KubernetesStore;

/** Chooses the metadata store. No Kubernetes class is loaded unless that store is opened. */
final class Stores {
    private Stores() {}

    static StoreFactory chosenBy(BrokerConfig config, Disk disk) {
        return switch (config.get(METADATA_STORE)) {
            case DIRECTORY -> Broker.directoryStore(config, disk);
            case KUBERNETES ->
                platform -> KubernetesStore.connect(
                        platform,
                        config.get(KUBERNETES_CLUSTER),
                        config.get(KUBERNETES_NAMESPACE).orElse(null),
                        config.get(KUBERNETES_KUBECONFIG).orElse(null));
        };
    }
}
