package dev.weir.client;

/** Where a broker listens. A name is resolved anew for each connection. */
public record Address(String host, int port) {
    public Address {
        if (host.isBlank() || port < 1 || port > 65_535) {
            throw new IllegalArgumentException("'" + host + ":" + port + "' is not a host and a port");
        }
    }

    /** Reads {@code host:port}, {@code [::1]:port} or {@code PLAINTEXT://host:port}. */
    static Address parse(String text) {
        String address = text.strip().replaceFirst("^(?i)PLAINTEXT://", "");
        int colon = address.lastIndexOf(':');
        if (colon < 0 || address.contains("/")) {
            throw new IllegalArgumentException("'" + text + "' is not a host and a port");
        }
        String host = address.substring(0, colon).replaceFirst("^\\[(.*)]$", "$1");
        return new Address(host, Integer.parseInt(address.substring(colon + 1)));
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
