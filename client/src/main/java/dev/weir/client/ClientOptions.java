package dev.weir.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The options that all clients have. A bad value is refused when it is set, with {@link IllegalArgumentException}. A
 * client copies its options when it is created.
 *
 * @param <O> the subclass, which setters return
 */
public abstract class ClientOptions<O extends ClientOptions<O>> {
    public static final Option<List<Address>> BOOTSTRAP_SERVERS = new Option<>(
            "bootstrap.servers",
            List.of(new Address("127.0.0.1", 9092)),
            "a list of host:port",
            text -> Arrays.stream(text.split(",")).map(Address::parse).toList(),
            addresses -> !addresses.isEmpty());
    public static final Option<String> CLIENT_ID = Option.text("client.id", "weir");
    public static final Option<Integer> CONNECT_TIMEOUT_MS =
            Option.number("socket.connection.setup.timeout.ms", 10_000, 1);
    public static final Option<Integer> REQUEST_TIMEOUT_MS = Option.number("request.timeout.ms", 30_000, 1);
    public static final Option<Integer> API_TIMEOUT_MS = Option.number("default.api.timeout.ms", 60_000, 1);
    public static final Option<Integer> RETRY_BACKOFF_MS = Option.number("retry.backoff.ms", 50, 1);
    public static final Option<Integer> RETRY_BACKOFF_MAX_MS = Option.number("retry.backoff.max.ms", 1000, 1);
    public static final Option<Integer> METADATA_MAX_AGE_MS = Option.number("metadata.max.age.ms", 30_000, 1);

    private static final Option<String> SECURITY_PROTOCOL =
            Option.choice("security.protocol", "PLAINTEXT", Map.of("plaintext", "PLAINTEXT"));
    private static final List<Option<?>> COMMON = List.of(
            BOOTSTRAP_SERVERS,
            CLIENT_ID,
            CONNECT_TIMEOUT_MS,
            REQUEST_TIMEOUT_MS,
            API_TIMEOUT_MS,
            RETRY_BACKOFF_MS,
            RETRY_BACKOFF_MAX_MS,
            METADATA_MAX_AGE_MS,
            SECURITY_PROTOCOL);

    /** Most of Kafka's property files name classes for these. Here they are arguments of the factories. */
    private static final Set<String> IGNORED =
            Set.of("key.serializer", "value.serializer", "key.deserializer", "value.deserializer");

    private final List<Option<?>> known = new ArrayList<>(COMMON);
    private final Map<Option<?>, Object> values = new HashMap<>();
    private ClientMetrics metrics = ClientMetrics.NONE;

    protected ClientOptions(List<Option<?>> own) {
        known.addAll(own);
    }

    protected ClientOptions(ClientOptions<O> other) {
        known.clear();
        known.addAll(other.known);
        values.putAll(other.values);
        metrics = other.metrics;
    }

    /** Addresses to find the cluster through, as {@code host:port,host:port}. One that answers is enough. */
    public O setBootstrapServers(String addresses) {
        return set(BOOTSTRAP_SERVERS, BOOTSTRAP_SERVERS.parse(addresses));
    }

    public O setClientId(String id) {
        return set(CLIENT_ID, id);
    }

    public O setConnectTimeout(Duration timeout) {
        return setMillis(CONNECT_TIMEOUT_MS, timeout);
    }

    /** How long a broker may stay silent about one request before its connection is given up. */
    public O setRequestTimeout(Duration timeout) {
        return setMillis(REQUEST_TIMEOUT_MS, timeout);
    }

    /** How long a call may take with all its retries. Sending a record has a limit of its own. */
    public O setApiTimeout(Duration timeout) {
        return setMillis(API_TIMEOUT_MS, timeout);
    }

    /** The wait before a retry, which doubles from the first to the longest. */
    public O setRetryBackoff(Duration first, Duration longest) {
        setMillis(RETRY_BACKOFF_MS, first);
        return setMillis(RETRY_BACKOFF_MAX_MS, longest);
    }

    /** How soon new partitions, and new topics that match a pattern, are noticed. */
    public O setMetadataMaxAge(Duration age) {
        return setMillis(METADATA_MAX_AGE_MS, age);
    }

    public O setMetrics(ClientMetrics listener) {
        metrics = listener;
        return self();
    }

    public ClientMetrics getMetrics() {
        return metrics;
    }

    /** Sets an option by Kafka's name for it. A name that this client lacks is refused, not ignored. */
    public O setProperty(String name, String value) {
        for (Option<?> option : known) {
            if (option.name().equals(name)) {
                values.put(option, option.parse(value));
                return self();
            }
        }
        if (!IGNORED.contains(name)) {
            throw new IllegalArgumentException(getClass().getSimpleName() + " has no option " + name);
        }
        return self();
    }

    /** Calls {@link #setProperty} for each entry of a map or of {@link Properties}. */
    public O setProperties(Map<?, ?> properties) {
        properties.forEach((name, value) -> setProperty(
                String.valueOf(name),
                value instanceof Collection<?> list
                        ? list.stream().map(String::valueOf).collect(Collectors.joining(","))
                        : String.valueOf(value)));
        return self();
    }

    @SuppressWarnings("unchecked") // Only an option's own type is ever stored under it.
    public <T> T get(Option<T> option) {
        Object value = values.get(option);
        return value == null ? option.defaultValue() : (T) value;
    }

    /** Every option that this client has. */
    public List<Option<?>> known() {
        return List.copyOf(known);
    }

    protected final boolean isSet(Option<?> option) {
        return values.containsKey(option);
    }

    protected final <T> O set(Option<T> option, T value) {
        values.put(option, option.checked(value));
        return self();
    }

    protected final O setMillis(Option<Integer> option, Duration duration) {
        return set(option, option.parse(Long.toString(duration.toMillis())));
    }

    protected abstract O self();
}
