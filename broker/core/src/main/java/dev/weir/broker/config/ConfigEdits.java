package dev.weir.broker.config;

import static dev.weir.broker.config.InvalidSettingException.quote;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Checks and applies changes to the values set on a topic, or altered on brokers at run time. Each method returns the
 * new values, trimmed and sorted by key, or throws an {@link ApiException} with the code that Kafka gives.
 */
public final class ConfigEdits {
    public static final ConfigEdits TOPIC = new ConfigEdits(TopicSettings.REGISTRY, ErrorCode.INVALID_CONFIG);

    /** For one broker or for all. */
    public static final ConfigEdits BROKER = new ConfigEdits(BrokerSettings.REGISTRY, ErrorCode.INVALID_REQUEST);

    /** As in Kafka, whose stored values have a 16-bit length. */
    private static final int MAX_VALUE_CHARS = Short.MAX_VALUE;

    private final Registry registry;
    private final ErrorCode invalid;

    private ConfigEdits(Registry registry, ErrorCode invalid) {
        this.registry = registry;
        this.invalid = invalid;
    }

    /** For a whole set of values, as CreateTopics and AlterConfigs carry. */
    public Map<String, String> validate(Map<String, ? extends @Nullable String> values) {
        Map<String, String> accepted = new TreeMap<>();
        values.forEach((key, value) -> {
            if (value == null) {
                throw new ApiException(invalid, quote(key) + " has no value");
            }
            accepted.put(key, checked(alterable(key), value));
        });
        return consistent(accepted);
    }

    /** For IncrementalAlterConfigs. A list that is not yet set starts from its default. */
    public Map<String, String> apply(Map<String, String> current, List<Edit> edits) {
        Map<String, String> edited = new TreeMap<>(current);
        Set<String> seen = new HashSet<>();
        for (Edit edit : edits) {
            if (!seen.add(edit.key())) {
                throw new ApiException(ErrorCode.INVALID_REQUEST, quote(edit.key()) + " is changed twice");
            }
            if (edit.operation() == Operation.DELETE) {
                edited.remove(edit.key());
                continue;
            }
            String value = edit.value();
            if (value == null) {
                throw new ApiException(ErrorCode.INVALID_REQUEST, quote(edit.key()) + " has no value");
            }
            Setting<?> setting = alterable(edit.key());
            if (edit.operation() != Operation.SET) {
                value = editList(
                        setting, edited.getOrDefault(edit.key(), setting.defaultText()), edit.operation(), value);
            }
            edited.put(edit.key(), checked(setting, value));
        }
        return consistent(edited);
    }

    private Setting<?> alterable(String key) {
        Setting<?> setting = registry.find(key);
        if (setting == null && KafkaKeys.contains(key)) {
            throw new ApiException(invalid, quote(key) + " has no meaning in Weir");
        }
        if (setting == null) {
            throw new ApiException(invalid, Spelling.unknown(key, registry.names()));
        }
        if (!setting.isDynamic()) {
            throw new ApiException(invalid, key + " cannot change while the broker runs; set it in the broker's file");
        }
        if (!setting.key().equals(key)) {
            throw new ApiException(invalid, key + " cannot change while the broker runs; alter " + setting);
        }
        return setting;
    }

    private String checked(Setting<?> setting, String value) {
        if (value.length() > MAX_VALUE_CHARS) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG, setting + " is longer than " + MAX_VALUE_CHARS + " characters");
        }
        if (value.isBlank() && setting.type() != SettingType.LIST) {
            throw new ApiException(
                    invalid, setting + " must be " + setting.format().expected() + ", not empty");
        }
        try {
            setting.parse(value);
        } catch (InvalidSettingException e) {
            throw new ApiException(invalid, e.getMessage());
        }
        return value.strip();
    }

    private Map<String, String> consistent(Map<String, String> values) {
        String min = values.get(TopicSettings.MIN_COMPACTION_LAG_MS.key());
        String max = values.get(TopicSettings.MAX_COMPACTION_LAG_MS.key());
        if (min != null && max != null && Long.parseLong(min) > Long.parseLong(max)) {
            throw new ApiException(
                    invalid, "min.compaction.lag.ms (" + min + ") exceeds max.compaction.lag.ms (" + max + ")");
        }
        return values;
    }

    private static String editList(Setting<?> setting, String current, Operation operation, String operand) {
        if (setting.type() != SettingType.LIST) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG, "Cannot " + operation + " on " + setting + ", which is not a list");
        }
        Set<String> items = new LinkedHashSet<>(Format.split(current.toLowerCase(Locale.ROOT)));
        List<String> operands = Format.split(operand.toLowerCase(Locale.ROOT));
        if (operation == Operation.APPEND) {
            items.addAll(operands);
        } else {
            operands.forEach(items::remove);
        }
        return String.join(",", items);
    }

    public record Edit(
            String key, Operation operation, @Nullable String value) {}

    public enum Operation {
        SET,
        DELETE,
        APPEND,
        SUBTRACT;

        /** From the number on the wire. */
        public static Operation of(int id) {
            return switch (id) {
                case 0 -> SET;
                case 1 -> DELETE;
                case 2 -> APPEND;
                case 3 -> SUBTRACT;
                default -> throw new ApiException(ErrorCode.INVALID_REQUEST, "Unknown operation " + id);
            };
        }
    }
}
