package dev.weir.broker.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One setting as DescribeConfigs and CreateTopics report it. {@link ConfigEntries} makes them.
 *
 * @param synonyms every value that bears on it, the one that counts first
 */
public record ConfigEntry(
        String name,
        @Nullable String value,
        Source source,
        boolean readOnly,
        SettingType type,
        String doc,
        List<Synonym> synonyms) {

    public record Synonym(String name, String value, Source source) {}

    /** Where a value comes from. */
    public enum Source {
        TOPIC(1),
        DYNAMIC_BROKER(2),
        DYNAMIC_DEFAULT_BROKER(3),
        STATIC_BROKER(4),
        DEFAULT(5);

        private final byte id;

        Source(int id) {
            this.id = (byte) id;
        }

        /** The number on the wire. */
        public byte id() {
            return id;
        }
    }
}
