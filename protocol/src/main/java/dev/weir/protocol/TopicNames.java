package dev.weir.protocol;

import org.jspecify.annotations.Nullable;

/** Kafka's rule for the names of topics. A valid name is also safe as part of a file name. */
public final class TopicNames {
    public static final int MAX_LENGTH = 249;

    private TopicNames() {}

    public static boolean isValid(String name) {
        return whyInvalid(name) == null;
    }

    /** A sentence that says what is wrong with a name, or null if it is valid. */
    public static @Nullable String whyInvalid(String name) {
        if (name.isEmpty()) {
            return "A topic's name cannot be empty";
        }
        if (name.equals(".") || name.equals("..")) {
            return "A topic cannot be named '" + name + "'";
        }
        if (name.length() > MAX_LENGTH) {
            return "A topic's name has at most " + MAX_LENGTH + " characters, not " + name.length();
        }
        for (int i = 0; i < name.length(); i++) {
            if (!isAllowed(name.charAt(i))) {
                return "The topic name '" + name
                        + "' has characters other than ASCII letters, digits, '.', '_' and '-'";
            }
        }
        return null;
    }

    private static boolean isAllowed(char c) {
        return (c >= 'a' && c <= 'z')
                || (c >= 'A' && c <= 'Z')
                || (c >= '0' && c <= '9')
                || c == '.'
                || c == '_'
                || c == '-';
    }
}
