package dev.weir.protocol.generator;

import java.util.stream.IntStream;

/** An inclusive range of message versions. */
record Versions(int lowest, int highest) {
    static final Versions NONE = new Versions(0, -1);
    static final String ALWAYS = "true";
    static final String NEVER = "false";

    /** Parses {@code none}, {@code 3}, {@code 3+} or {@code 3-5}. */
    static Versions parse(String text) {
        if (text.equals("none")) {
            return NONE;
        }
        if (!text.matches("\\d+(\\+|-\\d+)?")) {
            throw new IllegalArgumentException("'" + text + "' is not a version range such as 3, 3+, 3-5 or none");
        }
        if (text.endsWith("+")) {
            return new Versions(Integer.parseInt(text.substring(0, text.length() - 1)), Short.MAX_VALUE);
        }
        int dash = text.indexOf('-');
        int highest = Integer.parseInt(text.substring(dash + 1));
        return new Versions(dash < 0 ? highest : Integer.parseInt(text.substring(0, dash)), highest);
    }

    boolean isEmpty() {
        return lowest > highest;
    }

    boolean contains(int version) {
        return lowest <= version && version <= highest;
    }

    Versions intersect(Versions other) {
        Versions both = new Versions(Math.max(lowest, other.lowest), Math.min(highest, other.highest));
        return both.isEmpty() ? NONE : both;
    }

    IntStream stream() {
        return IntStream.rangeClosed(lowest, highest);
    }

    /** The shortest Java test that {@code version}, already known to be in {@code known}, is in this range. */
    String condition(Versions known) {
        if (intersect(known).isEmpty()) {
            return NEVER;
        }
        if (lowest <= known.lowest) {
            return highest >= known.highest ? ALWAYS : "version <= " + highest;
        }
        return "version >= " + lowest + (highest >= known.highest ? "" : " && version <= " + highest);
    }
}
