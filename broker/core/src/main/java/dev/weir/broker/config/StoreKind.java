package dev.weir.broker.config;

/** Where a cluster keeps its state. */
public enum StoreKind {
    DIRECTORY,
    KUBERNETES
}
