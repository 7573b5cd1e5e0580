package dev.weir.client;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;

/** One setting of a client, under Kafka's name for it where Kafka has one. */
public final class Option<T> {
    private final String name;
    private final T defaultValue;
    private final String expected;
    private final Function<String, T> parser;
    private final Predicate<T> valid;

    /** The parser throws {@link IllegalArgumentException}, and {@code expected} completes "must be". */
    public Option(String name, T defaultValue, String expected, Function<String, T> parser, Predicate<T> valid) {
        this.name = name;
        this.defaultValue = defaultValue;
        this.expected = expected;
        this.parser = parser;
        this.valid = valid;
    }

    public static Option<Integer> number(String name, int defaultValue, int lowest) {
        String expected = "a number from " + lowest + " to " + Integer.MAX_VALUE;
        return new Option<>(name, defaultValue, expected, Integer::valueOf, value -> value >= lowest);
    }

    public static Option<Boolean> flag(String name, boolean defaultValue) {
        return choice(name, defaultValue, Map.of("true", true, "false", false));
    }

    public static Option<String> text(String name, String defaultValue) {
        return new Option<>(name, defaultValue, "at most 1000 characters", text -> text, text -> text.length() <= 1000);
    }

    /** One of an enum's constants, by its name in any case. */
    public static <E extends Enum<E>> Option<E> choice(String name, E defaultValue) {
        Map<String, E> choices = new HashMap<>();
        for (E constant : defaultValue.getDeclaringClass().getEnumConstants()) {
            choices.put(constant.name().toLowerCase(Locale.ROOT), constant);
        }
        return choice(name, defaultValue, choices);
    }

    /** One of a map's values, by its lower-case key. */
    public static <T> Option<T> choice(String name, T defaultValue, Map<String, T> choices) {
        Function<String, T> parser = text -> Optional.ofNullable(choices.get(text.toLowerCase(Locale.ROOT)))
                .orElseThrow(IllegalArgumentException::new);
        String expected = "one of " + String.join(", ", new TreeSet<>(choices.keySet()));
        return new Option<>(name, defaultValue, expected, parser, value -> true);
    }

    public String name() {
        return name;
    }

    public T defaultValue() {
        return defaultValue;
    }

    T parse(String text) {
        try {
            return checked(parser.apply(text.strip()));
        } catch (IllegalArgumentException e) {
            throw invalid(text);
        }
    }

    T checked(T value) {
        if (!valid.test(requireNonNull(value, name))) {
            throw invalid(String.valueOf(value));
        }
        return value;
    }

    private IllegalArgumentException invalid(String value) {
        return new IllegalArgumentException(name + " must be " + expected + ", not '" + value + "'");
    }
}
