package dev.weir.broker.metadata.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.MetadataStore.Shard;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * One version of one object, and the format of its file.
 *
 * <pre>
 * magic: 4 | format: 4 | content id: 8 | body | CRC32C of all before: 4
 * </pre>
 *
 * A shard's body is its payload, and the secret's is the secret. A Lease's is a row of UTF-8 texts, each after its
 * length in 4 bytes: the holder, then the name and value of each annotation.
 */
final class Stored {
    static final int CONTENT_ID_POSITION = 8;

    private static final int MAGIC = 0x57656D64;
    private static final int FORMAT = 1;
    private static final int HEADER_BYTES = 16;

    private final String key;
    private final Version version;
    private final byte[] body;

    Stored(String key, Version version, byte[] body) {
        this.key = key;
        this.version = version;
        this.body = body;
    }

    static Stored decode(FileName name, byte[] file, Path path) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(file);
        int end = file.length - Integer.BYTES;
        boolean ours = end >= HEADER_BYTES && in.getInt() == MAGIC;
        int format = ours ? in.getInt() : 0;
        if (format > FORMAT) {
            throw new IOException(
                    path + " has metadata file format " + format + ", and this Weir reads up to " + FORMAT);
        }
        if (format != FORMAT || in.getInt(end) != checksum(file, end)) {
            throw new IOException(path + " is damaged: its checksum does not match");
        }
        return new Stored(
                name.key(), new Version(name.number(), in.getLong()), Arrays.copyOfRange(file, HEADER_BYTES, end));
    }

    ByteBuffer encode() {
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + body.length + Integer.BYTES);
        out.putInt(MAGIC).putInt(FORMAT).putLong(version.contentId()).put(body);
        return out.putInt(checksum(out.array(), out.position())).flip();
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    String key() {
        return key;
    }

    Version version() {
        return version;
    }

    byte[] body() {
        return body;
    }

    FileName name() {
        return new FileName(key, version.number());
    }

    boolean isShard() {
        return key.startsWith(FileName.SHARD);
    }

    boolean isLease() {
        return key.startsWith(FileName.LEASE);
    }

    Shard asShard() {
        return new Shard(Integer.parseInt(key.substring(FileName.SHARD.length())), body, version.toString());
    }

    Lease asLease() {
        ByteBuffer in = ByteBuffer.wrap(body);
        String holder = readText(in);
        Map<String, String> annotations = new HashMap<>();
        while (in.hasRemaining()) {
            annotations.put(readText(in), readText(in));
        }
        return new Lease(key.substring(FileName.LEASE.length()), holder, Map.copyOf(annotations), version.toString());
    }

    /** Equal Leases give equal bytes, which is how a renewal is recognised. */
    static byte[] leaseBody(String holder, Map<String, String> annotations) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        writeText(out, holder);
        new TreeMap<>(annotations).forEach((name, value) -> {
            writeText(out, name);
            writeText(out, value);
        });
        return out.toByteArray();
    }

    static Contents contents(Collection<Stored> objects) {
        return new Contents(
                objects.stream()
                        .filter(Stored::isShard)
                        .map(Stored::asShard)
                        .sorted(Comparator.comparingInt(Shard::index))
                        .toList(),
                objects.stream().filter(Stored::isLease).map(Stored::asLease).toList());
    }

    private static void writeText(ByteArrayOutputStream out, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
        out.writeBytes(bytes);
    }

    private static String readText(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }
}
