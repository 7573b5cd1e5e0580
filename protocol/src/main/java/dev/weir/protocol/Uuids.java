package dev.weir.protocol;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.UUID;
import java.util.random.RandomGenerator;

/** Ids of topics, clusters and disks, in the form that Kafka's tools print and accept. */
public final class Uuids {
    /** Stands for "no id". */
    public static final UUID ZERO = new UUID(0, 0);

    private static final int BYTES = 16;
    private static final int TEXT_LENGTH = 22;

    private Uuids() {}

    /** A version 4 id, so never one that Kafka reserves. Its text does not start with a dash, as an option does. */
    public static UUID random(RandomGenerator random) {
        while (true) {
            long high = (random.nextLong() & ~0xF000L) | 0x4000L;
            long low = (random.nextLong() >>> 2) | Long.MIN_VALUE;
            UUID id = new UUID(high, low);
            if (!toString(id).startsWith("-")) {
                return id;
            }
        }
    }

    /** The 22 characters of URL-safe base64. */
    public static String toString(UUID id) {
        ByteBuffer bytes =
                ByteBuffer.allocate(BYTES).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }

    /**
     * The reverse of {@link #toString(UUID)}.
     *
     * @throws IllegalArgumentException if the text is not an id
     */
    public static UUID parse(String text) {
        if (text.length() != TEXT_LENGTH || !text.matches("[A-Za-z0-9_-]*")) {
            throw new IllegalArgumentException("'" + text + "' is not an id of 22 URL-safe base64 characters");
        }
        ByteBuffer bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(text));
        return new UUID(bytes.getLong(), bytes.getLong());
    }
}
