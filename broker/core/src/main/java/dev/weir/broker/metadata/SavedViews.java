package dev.weir.broker.metadata;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.runtime.StartupException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jboss.logging.Logger;

/**
 * The newest view on a broker's disk. Saving appends the shards that changed and syncs once; the file is rewritten when
 * most of it is out of date. Every call blocks, and one thread makes them.
 *
 * <pre>
 * file:  magic (32 bits), format (32), entry...
 * entry: length of its shards (32), their CRC32C (32), shard...
 * shard: index (32), length (32), payload
 * </pre>
 */
public final class SavedViews {
    private static final Logger LOG = Logger.getLogger(SavedViews.class);

    private static final int MAGIC = 0x57564945;
    private static final int FORMAT = 1;
    private static final int HEADER_BYTES = 8;
    private static final int SLACK_BYTES = 1 << 20;

    private final Disk disk;
    private final Path file;
    private List<ShardCopy> saved = ShardCopy.NONE_WRITTEN;
    private boolean folderSynced;

    /** Where the next entry goes, or 0 if the file must first be rewritten. */
    private long endPosition;

    /** Reads the view in a data folder, changing nothing there. */
    public SavedViews(Disk disk, Path dataFolder) throws IOException {
        this.disk = disk;
        this.file = dataFolder.resolve("cluster").resolve("view");
        byte[] content = disk.read(file);
        if (content != null) {
            load(Unpooled.wrappedBuffer(content));
        }
    }

    public List<ShardCopy> shards() {
        return saved;
    }

    /** Returns once these shards would survive a power loss. */
    public void save(List<ShardCopy> shards) throws IOException {
        if (!folderSynced) {
            // The run before this one may have been killed between a change and its sync.
            Path folder = Disk.parentOf(file);
            disk.createDirectories(folder);
            disk.syncDirectory(endPosition == 0 ? Disk.parentOf(folder) : folder);
            folderSynced = true;
        }
        long liveBytes =
                shards.stream().mapToLong(shard -> shard.payload().length).sum();
        if (endPosition == 0 || endPosition > 4 * liveBytes + SLACK_BYTES) {
            rewrite(shards);
        } else {
            byte[] entry = entry(shards, saved);
            try (DiskFile out = disk.open(file)) {
                out.write(ByteBuffer.wrap(entry), endPosition);
                out.sync();
            }
            endPosition += entry.length;
        }
        saved = shards;
    }

    private void rewrite(List<ShardCopy> shards) throws IOException {
        ByteBuf content =
                Unpooled.buffer().writeInt(MAGIC).writeInt(FORMAT).writeBytes(entry(shards, ShardCopy.NONE_WRITTEN));
        disk.replace(file, ByteBufUtil.getBytes(content));
        endPosition = content.readableBytes();
    }

    private static byte[] entry(List<ShardCopy> shards, List<ShardCopy> alreadySaved) {
        ByteBuf entry = Unpooled.buffer().writeZero(HEADER_BYTES);
        for (int index = 0; index < shards.size(); index++) {
            if (!shards.get(index).equals(alreadySaved.get(index))) {
                byte[] payload = shards.get(index).payload();
                entry.writeInt(index).writeInt(payload.length).writeBytes(payload);
            }
        }
        int length = entry.readableBytes() - HEADER_BYTES;
        entry.setInt(0, length).setInt(Integer.BYTES, checksum(entry.slice(HEADER_BYTES, length)));
        return ByteBufUtil.getBytes(entry);
    }

    private void load(ByteBuf content) {
        if (content.readableBytes() < HEADER_BYTES || content.readInt() != MAGIC) {
            LOG.warnf("%s is damaged, and will be written anew from the metadata store", file);
            return;
        }
        int format = content.readInt();
        if (format > FORMAT) {
            throw new StartupException(file + " has format " + format + ", but this Weir reads up to " + FORMAT);
        }
        ByteBuf[] payloads = new ByteBuf[ShardState.COUNT];
        while (startsWithWholeEntry(content)) {
            int length = content.readInt();
            ByteBuf entry = content.skipBytes(Integer.BYTES).readSlice(length);
            while (entry.isReadable()) {
                payloads[entry.readInt()] = entry.readSlice(entry.readInt());
            }
        }
        if (content.isReadable()) {
            LOG.warnf(
                    "%s is torn or damaged from position %d; the view before that is used",
                    file, content.readerIndex());
        } else {
            endPosition = content.readerIndex();
        }
        List<ShardCopy> shards = new ArrayList<>();
        for (ByteBuf payload : payloads) {
            shards.add(payload == null ? ShardCopy.UNWRITTEN : decode(payload));
        }
        saved = List.copyOf(shards);
    }

    private ShardCopy decode(ByteBuf payload) {
        try {
            return ShardCopy.UNWRITTEN.read(ByteBufUtil.getBytes(payload));
        } catch (ShardCodec.UnreadableException e) {
            throw new StartupException("A shard in " + file + " " + e.getMessage(), e);
        }
    }

    private static boolean startsWithWholeEntry(ByteBuf content) {
        if (content.readableBytes() < HEADER_BYTES) {
            return false;
        }
        int start = content.readerIndex();
        int length = content.getInt(start);
        return length >= 0
                && length <= content.readableBytes() - HEADER_BYTES
                && content.getInt(start + Integer.BYTES) == checksum(content.slice(start + HEADER_BYTES, length));
    }

    /** Inverted, so that a run of zeros is not an empty entry. */
    private static int checksum(ByteBuf bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.nioBuffer());
        return ~(int) crc.getValue();
    }
}
