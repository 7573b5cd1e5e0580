package dev.weir.broker.log.journal;

import dev.weir.broker.metadata.ReplicaId;
import io.netty.buffer.ByteBuf;
import java.util.Objects;
import java.util.UUID;

/**
 * A view of one entry in a frame. A reader moves it from entry to entry, so it must not be kept.
 *
 * <pre>
 *  0 int32 payload length
 *  4 int8  type
 *  5 uuid  topic id
 * 21 int32 partition
 * 25 int32 generation
 * 29 payload
 * </pre>
 */
public final class Entry {
    static final int HEADER_BYTES = 29;

    private static final int TYPE = 4;
    private static final int TOPIC_ID = 5;
    private static final int PARTITION = 21;
    private static final int GENERATION = 25;

    private final ByteBuf buffer;
    private final long wallMs;
    private int at;

    Entry(ByteBuf buffer, long wallMs) {
        this.buffer = buffer;
        this.wallMs = wallMs;
    }

    static void writeHeader(ByteBuf buffer, int at, EntryType type, ReplicaId replica, int payloadBytes) {
        buffer.setInt(at, payloadBytes);
        buffer.setByte(at + TYPE, type.code);
        buffer.setLong(at + TOPIC_ID, replica.topicId().getMostSignificantBits());
        buffer.setLong(at + TOPIC_ID + Long.BYTES, replica.topicId().getLeastSignificantBits());
        buffer.setInt(at + PARTITION, replica.partition());
        buffer.setInt(at + GENERATION, replica.generation());
    }

    void moveTo(int position) {
        at = position;
    }

    /** Whether the header, which may be garbage, has a known type and a payload that stops by {@code end}. */
    boolean fitsBefore(int end) {
        return end - at >= HEADER_BYTES
                && EntryType.forCode(buffer.getByte(at + TYPE)) != null
                && payloadBytes() >= 0
                && payloadBytes() <= end - payloadPosition();
    }

    int end() {
        return payloadPosition() + payloadBytes();
    }

    public EntryType type() {
        return Objects.requireNonNull(EntryType.forCode(buffer.getByte(at + TYPE)));
    }

    public Key key() {
        UUID topicId = new UUID(buffer.getLong(at + TOPIC_ID), buffer.getLong(at + TOPIC_ID + Long.BYTES));
        return new Key(topicId, buffer.getInt(at + PARTITION), buffer.getInt(at + GENERATION));
    }

    /** When its frame was begun. */
    public long wallMs() {
        return wallMs;
    }

    public ByteBuf buffer() {
        return buffer;
    }

    public int payloadPosition() {
        return at + HEADER_BYTES;
    }

    public int payloadBytes() {
        return buffer.getInt(at);
    }

    public ByteBuf payload() {
        return buffer.slice(payloadPosition(), payloadBytes());
    }

    /** What names a replica in the journal. */
    public record Key(UUID topicId, int partition, int generation) {
        public static Key of(ReplicaId replica) {
            return new Key(replica.topicId(), replica.partition(), replica.generation());
        }
    }
}
