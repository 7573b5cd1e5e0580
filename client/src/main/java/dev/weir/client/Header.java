package dev.weir.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A record's header. It shares its array with whoever made it. */
public final class Header {
    private final String key;
    private final byte @Nullable [] value;

    public Header(String key, byte @Nullable [] value) {
        this.key = requireNonNull(key, "key");
        this.value = value;
    }

    public static Header of(String key, String value) {
        return new Header(key, value.getBytes(UTF_8));
    }

    public String key() {
        return key;
    }

    public byte @Nullable [] value() {
        return value;
    }

    public @Nullable String valueAsString() {
        return value == null ? null : new String(value, UTF_8);
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof Header other && key.equals(other.key) && Arrays.equals(value, other.value);
    }

    @Override
    public int hashCode() {
        return 31 * key.hashCode() + Arrays.hashCode(value);
    }

    @Override
    public String toString() {
        return key + "=" + valueAsString();
    }
}
