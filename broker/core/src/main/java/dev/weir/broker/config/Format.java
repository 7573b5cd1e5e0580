package dev.weir.broker.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * How a setting's text becomes a value.
 *
 * @param expected completes the sentence "The value must be ..."
 * @param parser takes trimmed text, and throws {@link IllegalArgumentException} if it is not as expected
 */
record Format<T>(SettingType type, String expected, Function<String, T> parser) {
    static final Format<Boolean> BOOLEAN = new Format<>(
            SettingType.BOOLEAN, "true or false", text -> Boolean.valueOf(match(text, List.of("true", "false"))));

    static final Format<String> TEXT = new Format<>(SettingType.STRING, "some text", text -> {
        require(!text.isEmpty());
        return text;
    });

    static final Format<Path> PATH = TEXT.map(Path::of).expecting("a path");

    static final Format<Double> RATIO = new Format<>(SettingType.DOUBLE, "a number from 0 to 1", text -> {
        double ratio = Double.parseDouble(text);
        require(ratio >= 0 && ratio <= 1);
        return ratio;
    });

    static Format<Integer> intFrom(int min) {
        return intBetween(min, Integer.MAX_VALUE);
    }

    static Format<Integer> intBetween(int min, int max) {
        return whole(SettingType.INT, min, max).map(Long::intValue);
    }

    static Format<Long> longFrom(long min) {
        return whole(SettingType.LONG, min, Long.MAX_VALUE);
    }

    /** Written as the constant's name, in any case. */
    static <E extends Enum<E>> Format<E> oneOf(E[] constants) {
        List<String> names = new ArrayList<>();
        for (E constant : constants) {
            names.add(constant.name().toLowerCase(Locale.ROOT));
        }
        return oneOf(names).map(name -> constants[names.indexOf(name)]);
    }

    /** Written in any case, and read as it is spelt here. */
    static Format<String> oneOf(List<String> names) {
        int last = names.size() - 1;
        String choices =
                last == 0 ? names.get(0) : String.join(", ", names.subList(0, last)) + " or " + names.get(last);
        return new Format<>(SettingType.STRING, choices, text -> match(text, names));
    }

    static Format<OptionalInt> optionalInt(Format<Integer> format) {
        return format.optional().map(value -> value.isPresent() ? OptionalInt.of(value.get()) : OptionalInt.empty());
    }

    /** The items between commas, trimmed. Empty text has none. */
    static List<String> split(String text) {
        List<String> items = new ArrayList<>();
        for (String item : text.split(",", -1)) {
            if (!item.isBlank()) {
                items.add(item.strip());
            }
        }
        return items;
    }

    static void require(boolean asExpected) {
        if (!asExpected) {
            throw new IllegalArgumentException();
        }
    }

    /** Empty text is no value. */
    Format<Optional<T>> optional() {
        return new Format<>(
                type, expected, text -> text.isEmpty() ? Optional.empty() : Optional.of(parser.apply(text)));
    }

    Format<List<T>> list() {
        return new Format<>(SettingType.LIST, "a list of " + expected, text -> {
            List<T> values = new ArrayList<>();
            for (String item : split(text)) {
                values.add(parser.apply(item));
            }
            return List.copyOf(values);
        });
    }

    <R> Format<R> map(Function<T, R> conversion) {
        return new Format<>(type, expected, parser.andThen(conversion));
    }

    Format<T> expecting(String description) {
        return new Format<>(type, description, parser);
    }

    /** @throws InvalidSettingException naming the key, what was expected and what was found */
    T parse(String key, String text) {
        try {
            return parser.apply(text.strip());
        } catch (IllegalArgumentException | ArithmeticException _) {
            throw new InvalidSettingException(
                    key + " must be " + expected + ", not " + InvalidSettingException.quote(text));
        }
    }

    private static Format<Long> whole(SettingType type, long min, long max) {
        String range = max != Long.MAX_VALUE
                ? " from " + min + " to " + max
                : min != Long.MIN_VALUE ? " from " + min + " up" : "";
        return new Format<>(type, "a whole number" + range, text -> {
            long value = Long.parseLong(text);
            require(value >= min && value <= max);
            return value;
        });
    }

    private static String match(String text, List<String> names) {
        for (String name : names) {
            if (name.equalsIgnoreCase(text)) {
                return name;
            }
        }
        throw new IllegalArgumentException();
    }
}
