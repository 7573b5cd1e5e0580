package dev.weir.broker.controller;

import dev.weir.broker.metadata.BrokerInfo;
import org.jspecify.annotations.Nullable;

/**
 * Who this run is.
 *
 * @param leaseVersion the version of its id's Lease that was found fit to take over
 */
record Identity(
        String clusterId, BrokerInfo broker, @Nullable String leaseVersion) {}
