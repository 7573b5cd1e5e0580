package dev.weir.broker.config;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A named address.
 *
 * @param name in upper case
 * @param host without brackets; {@code 0.0.0.0} where the user left it out, and never a wildcard when advertised
 * @param port 0 asks for any free port; advertised, it stands for the port that was bound
 */
public record Listener(String name, String host, int port) {
    private static final String ANY_ADDRESS = "0.0.0.0";
    private static final Pattern SYNTAX =
            Pattern.compile("([\\w-]+)://(?:\\[([0-9a-zA-Z:.%]+)]|([\\w.-]*)):([0-9]{1,5})");

    static final Format<List<Listener>> LIST = new Format<>(SettingType.STRING, "", Listener::parse)
            .list()
            .expecting("a list of NAME://host:port, such as PLAINTEXT://127.0.0.1:9092");

    /** An advertised listener with no host stands for this machine's name. */
    static final Format<List<Listener>> ADVERTISED_LIST = new Format<>(
                    SettingType.STRING,
                    "",
                    text -> parse(text.contains("://:") ? text.replace("://:", "://" + hostName() + ":") : text))
            .list()
            .expecting(LIST.expected());

    public boolean isWildcard() {
        return host.equals(ANY_ADDRESS) || (host.contains(":") && host.matches("[0:]+"));
    }

    /** As clients write it: {@code host:port}. */
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return name + "://" + address();
    }

    static String join(List<Listener> listeners) {
        List<String> texts = new ArrayList<>();
        for (Listener listener : listeners) {
            texts.add(listener.toString());
        }
        return String.join(",", texts);
    }

    /** The same listeners at addresses that a client can connect to. */
    static List<Listener> reachable(List<Listener> listeners) {
        List<Listener> reachable = new ArrayList<>();
        for (Listener listener : listeners) {
            reachable.add(listener.isWildcard() ? new Listener(listener.name, hostName(), listener.port) : listener);
        }
        return reachable;
    }

    private static Listener parse(String text) {
        Matcher parts = SYNTAX.matcher(text);
        Format.require(parts.matches());
        String host = parts.group(2) != null ? parts.group(2) : parts.group(3);
        int port = Integer.parseInt(parts.group(4));
        Format.require(port <= 65_535);
        return new Listener(parts.group(1).toUpperCase(Locale.ROOT), host.isEmpty() ? ANY_ADDRESS : host, port);
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getCanonicalHostName();
        } catch (UnknownHostException _) {
            throw new InvalidSettingException(
                    "advertised.listeners must name a host, because this machine's own name has no address");
        }
    }
}
