package dev.weir.client.producer;

import dev.weir.client.WeirException;

/** A record was not sent, because the producer already holds {@code buffer.memory} bytes. */
public final class BufferFullException extends WeirException {
    private static final long serialVersionUID = 1;

    BufferFullException(long limitBytes) {
        super(
                "The producer's buffer.memory of " + limitBytes + " bytes is full; wait while writeQueueFull() is true",
                null);
    }

    @Override
    public boolean retriable() {
        return true;
    }
}
