package dev.weir.broker.runtime;

/** Tells a source of records when to hold back. Safe on any thread. */
public interface Backpressure {
    boolean hasRoom();

    /** Runs the task once, on any thread, as soon as there is room. */
    void whenRoom(Runnable task);
}
