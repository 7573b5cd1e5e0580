package dev.weir.broker.config;

import java.util.Collection;
import java.util.Locale;

/** Finds what a misspelt name was meant to be. */
final class Spelling {
    /** Longer than any name, and so a bound on the work. */
    private static final int MAX_COMPARED_CHARS = 100;

    private Spelling() {}

    static String unknown(String name, Collection<String> known) {
        return InvalidSettingException.quote(name) + " is not a setting; the nearest is " + nearest(name, known);
    }

    static String nearest(String name, Collection<String> known) {
        String nearest = "";
        int least = Integer.MAX_VALUE;
        for (String candidate : known) {
            int distance = distance(name, candidate);
            if (distance < least || (distance == least && candidate.compareTo(nearest) < 0)) {
                nearest = candidate;
                least = distance;
            }
        }
        return nearest;
    }

    /** How many characters must be added, dropped or replaced to turn one into the other, case aside. */
    static int distance(String one, String other) {
        String from =
                one.substring(0, Math.min(one.length(), MAX_COMPARED_CHARS)).toLowerCase(Locale.ROOT);
        String to = other.toLowerCase(Locale.ROOT);
        int[] row = new int[to.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
