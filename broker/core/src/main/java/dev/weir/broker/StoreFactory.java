package dev.weir.broker;

import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.runtime.Platform;

/** Opens the store that a broker keeps its cluster's state in. The broker closes it. */
public interface StoreFactory {
    MetadataStore open(Platform platform);
}
