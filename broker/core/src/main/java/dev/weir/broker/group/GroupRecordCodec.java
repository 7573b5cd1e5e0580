package dev.weir.broker.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.broker.group.message.GroupMetadataKey;
import dev.weir.broker.group.message.GroupMetadataValue;
import dev.weir.broker.group.message.OffsetCommitKey;
import dev.weir.broker.group.message.OffsetCommitValue;
import dev.weir.protocol.MalformedMessageException;
import dev.weir.protocol.Message;
import dev.weir.protocol.Messages;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.Uuids;
import dev.weir.protocol.record.BatchBuilder;
import dev.weir.protocol.record.Header;
import dev.weir.protocol.record.RecordBatch;
import dev.weir.protocol.record.RecordReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Writes and reads {@link GroupRecord}s in Kafka's formats, so that its tools can show them. An encoder belongs to one
 * loop.
 *
 * <pre>
 * key:   int16 record type, key message
 * value: int16 version, value message; or null
 * </pre>
 */
final class GroupRecordCodec {
    private static final short KEY_VERSION = 0;
    private static final short GENERATION_VERSION = 3;
    private static final short OFFSET_VERSION = 4;

    /** The only version with a field for an expiry. It has none for the topic id, which goes in a header instead. */
    private static final short EXPIRING_OFFSET_VERSION = 1;

    private static final String TOPIC_ID_HEADER = "topicId";
    private static final int MAX_KEPT_BYTES = 4 << 10;

    private final ByteBuf key = Unpooled.buffer();
    private final ByteBuf value = Unpooled.buffer();

    /** Throws {@link IllegalArgumentException}, leaving the batch as it was, if a string is too long for the format. */
    void append(GroupRecord record, long timestamp, BatchBuilder batch) {
        key.clear();
        value.clear();
        List<Header> headers = List.of();
        switch (record) {
            case GroupRecord.Offset offset -> headers = encode(offset);
            case GroupRecord.Generation generation -> encode(generation);
        }
        batch.append(timestamp, key, value.isReadable() ? value : null, headers);
        if (value.capacity() > MAX_KEPT_BYTES) {
            value.capacity(MAX_KEPT_BYTES);
        }
    }

    private List<Header> encode(GroupRecord.Offset record) {
        writeKey(
                OffsetCommitKey.RECORD_TYPE,
                new OffsetCommitKey()
                        .group(record.groupId())
                        .topic(record.partition().topic())
                        .partition(record.partition().partition()));
        CommittedOffset offset = record.value();
        if (offset == null) {
            return List.of();
        }
        boolean expires = offset.expiresAtMs() != CommittedOffset.BY_RETENTION;
        writeValue(
                expires ? EXPIRING_OFFSET_VERSION : OFFSET_VERSION,
                new OffsetCommitValue()
                        .offset(offset.offset())
                        .leaderEpoch(offset.leaderEpoch())
                        .metadata(offset.metadata())
                        .commitTimestamp(offset.committedAtMs())
                        .expireTimestamp(offset.expiresAtMs())
                        .topicId(offset.topicId()));
        return expires
                ? List.of(new Header(
                        TOPIC_ID_HEADER,
                        Unpooled.wrappedBuffer(Uuids.toString(offset.topicId()).getBytes(UTF_8))))
                : List.of();
    }

    private void encode(GroupRecord.Generation record) {
        writeKey(GroupMetadataKey.RECORD_TYPE, new GroupMetadataKey().group(record.groupId()));
        if (record.value() != null) {
            writeValue(GENERATION_VERSION, record.value());
        }
    }

    private void writeKey(short type, Message message) {
        Messages.write(message, KEY_VERSION, key.writeShort(type));
    }

    private void writeValue(short version, Message message) {
        Messages.write(message, version, value.writeShort(version));
    }

    /** Reads whole batches, and returns the offset after the last. It throws at damage or an unknown format. */
    static long decode(ByteBuf batches, Consumer<GroupRecord> sink) {
        long nextOffset = -1;
        for (int batch = batches.readerIndex();
                batch < batches.writerIndex();
                batch += RecordBatch.sizeInBytes(batches, batch)) {
            if (!RecordBatch.checksumMatches(batches, batch)) {
                throw new MalformedMessageException(
                        "the batch at offset " + RecordBatch.baseOffset(batches, batch) + " is damaged");
            }
            if (RecordBatch.isTransactional(batches, batch)) {
                throw new MalformedMessageException("offsets committed in a transaction need a newer broker");
            }
            try (RecordReader records = new RecordReader(batches, batch)) {
                while (records.next()) {
                    sink.accept(decode(records));
                }
            }
            nextOffset = RecordBatch.lastOffset(batches, batch) + 1;
        }
        return nextOffset;
    }

    private static GroupRecord decode(RecordReader record) {
        ByteBuf key = Objects.requireNonNull(record.key(), "a group's record has a key");
        ByteBuf value = record.value();
        short type = key.readShort();
        return switch (type) {
            case OffsetCommitKey.RECORD_TYPE -> {
                OffsetCommitKey name = OffsetCommitKey.read(key, KEY_VERSION);
                yield new GroupRecord.Offset(
                        name.group,
                        new TopicPartition(name.topic, name.partition),
                        value == null ? null : decodeOffset(value, record.headers()));
            }
            case GroupMetadataKey.RECORD_TYPE ->
                new GroupRecord.Generation(
                        GroupMetadataKey.read(key, KEY_VERSION).group,
                        value == null ? null : GroupMetadataValue.read(value, value.readShort()));
            default -> throw new MalformedMessageException("record type " + type + " needs a newer broker");
        };
    }

    private static CommittedOffset decodeOffset(ByteBuf bytes, List<Header> headers) {
        OffsetCommitValue value = OffsetCommitValue.read(bytes, bytes.readShort());
        for (Header header : headers) {
            if (header.key().equals(TOPIC_ID_HEADER) && header.value() != null) {
                value.topicId = Uuids.parse(header.value().toString(UTF_8));
            }
        }
        return new CommittedOffset(
                value.topicId,
                value.offset,
                value.leaderEpoch,
                value.metadata,
                value.commitTimestamp,
                value.expireTimestamp);
    }
}
