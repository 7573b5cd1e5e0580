package dev.weir.broker.metadata.directory;

import org.jspecify.annotations.Nullable;

/**
 * Tells one state of an object from all others.
 *
 * @param number counts writes, and starts again after a wipe
 * @param contentId random, and new with each new content, so that a number used twice is not mistaken
 */
record Version(long number, long contentId) {
    /** What an object has before its first write. */
    static final Version ABSENT = new Version(0, 0);

    /** Null for a text that this store never gave out. */
    static @Nullable Version parse(String text) {
        int dash = text.indexOf('-');
        try {
            long number = Long.parseLong(text.substring(0, Math.max(dash, 0)));
            return number < 1 ? null : new Version(number, Long.parseUnsignedLong(text.substring(dash + 1), 16));
        } catch (NumberFormatException e) {
            return null;
        }
    }

    @Override
    public String toString() {
        return number + "-" + Long.toHexString(contentId);
    }
}
