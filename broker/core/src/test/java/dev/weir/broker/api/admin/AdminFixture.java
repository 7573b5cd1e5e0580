package dev.weir.broker.api.admin;

import dev.weir.broker.api.ScriptedBroker;

/** A broker that serves the admin APIs. */
final class AdminFixture extends ScriptedBroker {
    AdminFixture() {
        start();
    }

    @Override
    protected void register() {
        AdminApis.register(client, cluster, cluster, replicas, DATA_FOLDER, logs::space);
    }
}
