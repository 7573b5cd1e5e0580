package dev.weir.broker.runtime;

/** Tells a source of records when to hold back. Safe on any thread. */
public interface Backpressure {
    boolean hasRoom();

    /** Runs the task once, on any thread, as soon as there may be room. */
    void whenRoom(Runnable task);

    /** Has room only while both have. */
    default Backpressure and(Backpressure other) {
        Backpressure first = this;
        return new Backpressure() {
            @Override
            public boolean hasRoom() {
                return first.hasRoom() && other.hasRoom();
            }

            @Override
            public void whenRoom(Runnable task) {
                (first.hasRoom() ? other : first).whenRoom(task);
            }
        };
    }
}
