package dev.weir.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over one message, for generated code. It checks every length against the bytes that remain before it
 * allocates, without relying on Netty's bounds checks, which a system property turns off.
 *
 * <p>In a <i>flexible</i> version lengths are varints. A method returns null only if told that the field is nullable.
 */
public final class MessageReader {
    public static final byte[] NO_BYTES = {};
    public static final int[] NO_INTS = {};
    public static final long[] NO_LONGS = {};

    /** No request has more list elements than this, all its lists together; nor more numbers in its arrays. */
    public static final int MAX_REQUEST_ELEMENTS = 1 << 20;

    // An element of two bytes becomes an object of dozens. Past an allowance, a request must pay for each in bytes.
    private static final int FREE_REQUEST_ELEMENTS = 1 << 17;
    private static final int BYTES_PER_REQUEST_ELEMENT = 8;

    private final ByteBuf in;
    private int position;
    private int limit;
    private int elementsLeft;
    private int numbersLeft;

    private MessageReader(ByteBuf in, int maxElements, int maxNumbers) {
        this.in = in;
        this.position = in.readerIndex();
        this.limit = in.writerIndex();
        this.elementsLeft = maxElements;
        this.numbersLeft = maxNumbers;
    }

    /** For an answer or a stored value, whose lists are bounded by its size alone. */
    public static MessageReader of(ByteBuf in) {
        return new MessageReader(in, Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    /** For a request, which anyone may send, and whose lists are therefore rationed. */
    public static MessageReader ofRequest(ByteBuf in) {
        int earned = FREE_REQUEST_ELEMENTS + in.readableBytes() / BYTES_PER_REQUEST_ELEMENT;
        return new MessageReader(in, Math.min(earned, MAX_REQUEST_ELEMENTS), MAX_REQUEST_ELEMENTS);
    }

    public static void checkVersion(String message, short version, short lowest, short highest) {
        if (version < lowest || version > highest) {
            throw new MalformedMessageException(Messages.unknownVersion(message, version, lowest, highest));
        }
    }

    /** Moves the buffer's reader index past what was read. */
    public void finish() {
        in.readerIndex(position);
    }

    public boolean readBool() {
        return readInt8() != 0;
    }

    public byte readInt8() {
        return in.getByte(take(Byte.BYTES));
    }

    public short readInt16() {
        return in.getShort(take(Short.BYTES));
    }

    public int readUint16() {
        return Short.toUnsignedInt(readInt16());
    }

    public int readInt32() {
        return in.getInt(take(Integer.BYTES));
    }

    public long readInt64() {
        return in.getLong(take(Long.BYTES));
    }

    public double readFloat64() {
        return Double.longBitsToDouble(readInt64());
    }

    public UUID readUuid() {
        return new UUID(readInt64(), readInt64());
    }

    /** Never negative: no count, length or tag needs the 32nd bit. */
    public int readUnsignedVarint() {
        byte first = readInt8();
        return first >= 0 ? first : readRestOfVarint(first & 0x7F);
    }

    private int readRestOfVarint(long lowBits) {
        long value = lowBits;
        for (int shift = 7; shift < Integer.SIZE; shift += 7) {
            byte next = readInt8();
            value |= (next & 0x7FL) << shift;
            if (next >= 0 && value <= Integer.MAX_VALUE) {
                return (int) value;
            }
        }
        throw new MalformedMessageException("A varint has more than 31 bits");
    }

    public @Nullable String readString(boolean flexible, boolean nullable) {
        int length = flexible ? readUnsignedVarint() - 1 : readInt16();
        if (length <= 0) {
            return checkLength(length, nullable, 1) < 0 ? null : "";
        }
        String value = in.toString(take(length), length, UTF_8);
        // An invalid byte decodes to a character of three. What is read must be fit to write back.
        if (length > Short.MAX_VALUE / 3 && ByteBufUtil.utf8Bytes(value) > Short.MAX_VALUE) {
            throw new MalformedMessageException("A string is longer than " + Short.MAX_VALUE + " bytes");
        }
        return value;
    }

    public byte @Nullable [] readBytes(boolean flexible, boolean nullable) {
        int length = readLength(flexible, nullable, 1);
        if (length <= 0) {
            return length < 0 ? null : NO_BYTES;
        }
        return ByteBufUtil.getBytes(in, take(length), length);
    }

    /** Returns {@link BufferRecords} over an unretained slice of the input. */
    public @Nullable Records readRecords(boolean flexible, boolean nullable) {
        int length = readLength(flexible, nullable, 1);
        if (length <= 0) {
            return length < 0 ? null : Records.EMPTY;
        }
        return new BufferRecords(in.slice(take(length), length));
    }

    public int @Nullable [] readInt32Array(boolean flexible, boolean nullable) {
        int count = readLength(flexible, nullable, Integer.BYTES);
        if (count <= 0) {
            return count < 0 ? null : NO_INTS;
        }
        // These are mostly partitions, each of which gets objects of its own in the answer.
        if (count > numbersLeft) {
            throw tooMany(count, numbersLeft);
        }
        numbersLeft -= count;
        int[] values = new int[count];
        for (int i = 0; i < count; i++) {
            values[i] = readInt32();
        }
        return values;
    }

    public long @Nullable [] readInt64Array(boolean flexible, boolean nullable) {
        int count = readLength(flexible, nullable, Long.BYTES);
        if (count <= 0) {
            return count < 0 ? null : NO_LONGS;
        }
        long[] values = new long[count];
        for (int i = 0; i < count; i++) {
            values[i] = readInt64();
        }
        return values;
    }

    /** The number of elements in a list, or -1 for null. */
    public int readListCount(boolean flexible, boolean nullable, int minElementBytes) {
        int count = readLength(flexible, nullable, minElementBytes);
        if (count > elementsLeft) {
            throw tooMany(count, elementsLeft);
        }
        elementsLeft -= Math.max(count, 0);
        return count;
    }

    /** Reads a tagged field's size and confines reading to it. Returns what {@link #endTaggedField} needs. */
    public int beginTaggedField() {
        int size = checkLength(readUnsignedVarint(), false, 1);
        int outerLimit = limit;
        limit = position + size;
        return outerLimit;
    }

    /** Skips what is left of a tagged field, which is all of an unknown one. */
    public void endTaggedField(int outerLimit) {
        position = limit;
        limit = outerLimit;
    }

    public void skipTaggedFields() {
        for (int left = readUnsignedVarint(); left > 0; left--) {
            readUnsignedVarint();
            take(readUnsignedVarint());
        }
    }

    private int readLength(boolean flexible, boolean nullable, int minElementBytes) {
        return checkLength(flexible ? readUnsignedVarint() - 1 : readInt32(), nullable, minElementBytes);
    }

    private int checkLength(int length, boolean nullable, int minElementBytes) {
        if (length < 0) {
            if (!nullable) {
                throw new MalformedMessageException("A field that cannot be null has the length " + length);
            }
            return -1;
        }
        if ((long) length * minElementBytes > limit - position) {
            throw truncated((long) length * minElementBytes);
        }
        return length;
    }

    /** Steps over some bytes, and returns where they start. */
    private int take(int bytes) {
        int start = position;
        if (bytes > limit - start) {
            throw truncated(bytes);
        }
        position = start + bytes;
        return start;
    }

    private static MalformedMessageException tooMany(int count, int left) {
        return new MalformedMessageException(
                "A list has " + count + " elements, but this request may have only " + left + " more");
    }

    private MalformedMessageException truncated(long bytesNeeded) {
        return new MalformedMessageException("The field at byte " + (position - in.readerIndex()) + " needs "
                + bytesNeeded + " bytes, but " + (limit - position) + " remain");
    }
}
