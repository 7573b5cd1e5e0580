package dev.weir.broker.network;

import org.jspecify.annotations.Nullable;

/** The APIs that a broker serves. */
public interface Router {
    @Nullable
    Route route(short apiKey);
}
