package dev.weir.systemtest.vertxclient;

import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Shared;

/** The brokers that each of the client's tests runs against. */
enum Target {
    WEIR,
    KAFKA;

    Broker broker() {
        return this == WEIR ? Shared.weir() : Shared.kafka();
    }
}
