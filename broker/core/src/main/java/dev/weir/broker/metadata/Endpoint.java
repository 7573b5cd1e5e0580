package dev.weir.broker.metadata;

/** Where clients of one listener reach a broker. */
public record Endpoint(String listener, String host, int port) {}
