package dev.weir.protocol;

import io.netty.buffer.Unpooled;

/**
 * The record batches that a message carries, as opaque bytes.
 *
 * <p>Who releases them depends on their kind:
 *
 * <ul>
 *   <li>Reading a message yields {@link BufferRecords} over an unretained slice of the input. They live as long as the
 *       input does. Do not release them unless you retained their buffer.
 *   <li>Writing {@link BufferRecords} copies or retains their bytes. They stay yours, and you may release them at once.
 *   <li>Writing any other kind, such as a region of a file, hands it over: it becomes a part of the writer's output, and
 *       whoever takes that part releases it.
 * </ul>
 */
public interface Records {
    /** No records. Releasing it does nothing. */
    Records EMPTY = new BufferRecords(Unpooled.EMPTY_BUFFER);

    int sizeInBytes();

    void release();
}
