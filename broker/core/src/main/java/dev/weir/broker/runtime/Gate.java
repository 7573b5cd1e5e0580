package dev.weir.broker.runtime;

import io.vertx.core.Promise;

/** Holds everything back until it is opened, once. */
public final class Gate implements Backpressure {
    private final Promise<Void> opened = Promise.promise();
    private volatile boolean open;

    public void open() {
        open = true;
        opened.complete();
    }

    @Override
    public boolean hasRoom() {
        return open;
    }

    @Override
    public void whenRoom(Runnable task) {
        opened.future().onComplete(_ -> task.run());
    }
}
