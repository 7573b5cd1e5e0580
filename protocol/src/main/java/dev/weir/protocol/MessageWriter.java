package dev.weir.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes messages into one direct buffer, with large records spliced in uncopied. It belongs to one thread.
 *
 * <pre>{@code
 * writer.beginFrame();
 * header.write(writer, headerVersion);
 * body.write(writer, version);
 * writer.endFrame();
 * // more frames
 * writer.drainTo(channel::write, records -> ...);
 * }</pre>
 *
 * <p>It holds memory only from the first write until {@link #drainTo} or {@link #discard}, and can then be used again.
 * {@link Records} says who releases the records written. In a <i>flexible</i> version lengths are varints; a null in a
 * field that is not nullable is written as empty.
 */
public final class MessageWriter {
    /** Below this, a copy costs less than a further part to write. */
    private static final int MIN_SPLICE_BYTES = 2048;

    private static final int MIN_BUFFER_BYTES = 256;
    private static final int MAX_INITIAL_BUFFER_BYTES = 32 * 1024;
    private static final int NO_FRAME = -1;

    /** Records that go before the byte at a position of the buffer. */
    private record Splice(int position, Records records) {}

    private final ByteBufAllocator allocator;
    private final boolean splicing;
    private final boolean takesOverRecords;
    private final List<Splice> splices = new ArrayList<>();
    private @Nullable ByteBuf buffer;
    private int initialBufferBytes = MIN_BUFFER_BYTES;
    private long splicedBytes;
    private int framePosition = NO_FRAME;
    private long splicedBytesBeforeFrame;

    public MessageWriter(ByteBufAllocator allocator) {
        this(allocator, false);
    }

    private MessageWriter(ByteBufAllocator allocator, boolean takesOverRecords) {
        this.allocator = allocator;
        this.splicing = true;
        this.takesOverRecords = takesOverRecords;
    }

    private MessageWriter(ByteBuf destination) {
        this.allocator = destination.alloc();
        this.splicing = false;
        this.takesOverRecords = false;
        this.buffer = destination;
    }

    /** A writer that also releases the {@link BufferRecords} written to it, so that both kinds are handed over. */
    public static MessageWriter takingOverRecords(ByteBufAllocator allocator) {
        return new MessageWriter(allocator, true);
    }

    static MessageWriter copyingInto(ByteBuf destination) {
        return new MessageWriter(destination);
    }

    public static void checkVersion(String message, short version, short lowest, short highest) {
        if (version < lowest || version > highest) {
            throw new IllegalArgumentException(Messages.unknownVersion(message, version, lowest, highest));
        }
    }

    /** Leaves room for the size of what is written until {@link #endFrame}. */
    public void beginFrame() {
        if (framePosition != NO_FRAME) {
            throw new IllegalStateException("The previous frame has not ended");
        }
        framePosition = buffer().writerIndex();
        splicedBytesBeforeFrame = splicedBytes;
        writeInt32(0);
    }

    /** Fills in the frame's size, and returns it. The size does not count its own four bytes. */
    public int endFrame() {
        requireFrame();
        int size = Math.toIntExact(
                buffer().writerIndex() - framePosition - Integer.BYTES + splicedBytes - splicedBytesBeforeFrame);
        buffer().setInt(framePosition, size);
        framePosition = NO_FRAME;
        return size;
    }

    /** Forgets an unfinished frame, as after a failed write, and releases its records. Earlier frames stay. */
    public void abortFrame() {
        requireFrame();
        releaseSplicesAfter(framePosition);
        buffer().writerIndex(framePosition);
        splicedBytes = splicedBytesBeforeFrame;
        framePosition = NO_FRAME;
    }

    /** The bytes waiting to be drained, records included. */
    public long sizeInBytes() {
        return buffer == null ? 0 : buffer.writerIndex() + splicedBytes;
    }

    public boolean isEmpty() {
        return sizeInBytes() == 0;
    }

    /**
     * Hands over all that was written, as parts in order, and leaves this writer empty. Each consumer must release the
     * parts it gets, and must not use this writer. If one throws, the parts not yet handed over are released.
     *
     * @param buffers gets the parts that are in memory
     * @param foreignRecords gets the records that are not {@link BufferRecords}
     */
    public void drainTo(Consumer<? super ByteBuf> buffers, Consumer<? super Records> foreignRecords) {
        if (framePosition != NO_FRAME) {
            throw new IllegalStateException("The last frame has not ended");
        }
        ByteBuf written = buffer;
        if (written == null) {
            return;
        }
        initialBufferBytes = Math.max(MIN_BUFFER_BYTES, Math.min(written.writerIndex(), MAX_INITIAL_BUFFER_BYTES));
        int handedOver = 0;
        try {
            while (handedOver < splices.size()) {
                Splice splice = splices.get(handedOver);
                buffers.accept(written.readRetainedSlice(splice.position() - written.readerIndex()));
                handedOver++;
                if (splice.records() instanceof BufferRecords inMemory) {
                    buffers.accept(inMemory.buffer());
                } else {
                    foreignRecords.accept(splice.records());
                }
            }
            if (written.isReadable()) {
                buffer = null;
                buffers.accept(written);
            }
        } finally {
            if (handedOver > 0) {
                splices.subList(0, handedOver).clear();
            }
            discard();
        }
    }

    /** Releases all that was written, and leaves this writer empty. */
    public void discard() {
        releaseSplicesAfter(-1);
        if (buffer != null) {
            buffer.release();
            buffer = null;
        }
        splicedBytes = 0;
        framePosition = NO_FRAME;
    }

    public void writeBool(boolean value) {
        buffer().writeBoolean(value);
    }

    public void writeInt8(byte value) {
        buffer().writeByte(value);
    }

    public void writeInt16(short value) {
        buffer().writeShort(value);
    }

    public void writeUint16(int value) {
        if (value < 0 || value > 0xFFFF) {
            throw new IllegalArgumentException(value + " does not fit an unsigned 16-bit field");
        }
        buffer().writeShort(value);
    }

    public void writeInt32(int value) {
        buffer().writeInt(value);
    }

    public void writeInt64(long value) {
        buffer().writeLong(value);
    }

    public void writeFloat64(double value) {
        buffer().writeDouble(value);
    }

    public void writeUuid(UUID value) {
        buffer().writeLong(value.getMostSignificantBits()).writeLong(value.getLeastSignificantBits());
    }

    public void writeUnsignedVarint(int value) {
        Varints.writeUnsigned(buffer(), Integer.toUnsignedLong(value));
    }

    /** The length of bytes, records or an array, with -1 for null. */
    public void writeLength(int length, boolean flexible) {
        if (flexible) {
            writeUnsignedVarint(length + 1);
        } else {
            writeInt32(length);
        }
    }

    public void writeString(@Nullable String value, boolean flexible, boolean nullable) {
        int length = value == null ? nullLength(nullable) : ByteBufUtil.utf8Bytes(value);
        if (length > Short.MAX_VALUE) {
            throw new IllegalArgumentException("A string has at most " + Short.MAX_VALUE + " bytes, not " + length);
        }
        if (flexible) {
            writeUnsignedVarint(length + 1);
        } else {
            writeInt16((short) length);
        }
        if (value != null) {
            ByteBufUtil.reserveAndWriteUtf8(buffer(), value, length);
        }
    }

    public void writeBytes(byte @Nullable [] value, boolean flexible, boolean nullable) {
        writeLength(value == null ? nullLength(nullable) : value.length, flexible);
        if (value != null) {
            buffer().writeBytes(value);
        }
    }

    public void writeInt32Array(int @Nullable [] values, boolean flexible, boolean nullable) {
        writeLength(values == null ? nullLength(nullable) : values.length, flexible);
        if (values != null) {
            for (int value : values) {
                writeInt32(value);
            }
        }
    }

    public void writeInt64Array(long @Nullable [] values, boolean flexible, boolean nullable) {
        writeLength(values == null ? nullLength(nullable) : values.length, flexible);
        if (values != null) {
            for (long value : values) {
                writeInt64(value);
            }
        }
    }

    public void writeRecords(@Nullable Records records, boolean flexible, boolean nullable) {
        if (records == null) {
            writeLength(nullLength(nullable), flexible);
            return;
        }
        int size = records.sizeInBytes();
        writeLength(size, flexible);
        if (records instanceof BufferRecords inMemory) {
            ByteBuf bytes = inMemory.buffer();
            if (splicing && size >= MIN_SPLICE_BYTES) {
                splice(new BufferRecords(bytes.retainedSlice()), size);
            } else if (size > 0) {
                buffer().writeBytes(bytes, bytes.readerIndex(), size);
            }
            if (takesOverRecords) {
                records.release();
            }
        } else if (!splicing) {
            throw new IllegalArgumentException("Only records in memory can be copied, not " + records);
        } else if (size > 0) {
            splice(records, size);
        } else {
            records.release();
        }
    }

    /** Writes a tag, and leaves one byte for the field's size. Returns what {@link #endTaggedField} needs. */
    public int beginTaggedField(int tag) {
        writeUnsignedVarint(tag);
        return buffer().writeByte(0).writerIndex();
    }

    /** Fills in a tagged field's size, moving the field along in the rare case that one byte is too few. */
    public void endTaggedField(int start) {
        ByteBuf out = buffer();
        int size = out.writerIndex() - start;
        if (size <= Byte.MAX_VALUE) {
            out.setByte(start - 1, size);
        } else {
            byte[] field = ByteBufUtil.getBytes(out, start, size);
            out.writerIndex(start - 1);
            writeUnsignedVarint(size);
            out.writeBytes(field);
        }
    }

    private static int nullLength(boolean nullable) {
        return nullable ? -1 : 0;
    }

    private void splice(Records records, int size) {
        splices.add(new Splice(buffer().writerIndex(), records));
        splicedBytes += size;
    }

    private void releaseSplicesAfter(int position) {
        for (int i = splices.size() - 1; i >= 0 && splices.get(i).position() > position; i--) {
            splices.remove(i).records().release();
        }
    }

    private void requireFrame() {
        if (framePosition == NO_FRAME) {
            throw new IllegalStateException("No frame has begun");
        }
    }

    private ByteBuf buffer() {
        ByteBuf current = buffer;
        if (current == null) {
            current = allocator.directBuffer(initialBufferBytes);
            buffer = current;
        }
        return current;
    }
}
