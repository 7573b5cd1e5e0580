package dev.weir.client.admin;

/** A group in a list. Its state is in Kafka's words, such as {@code Stable} or {@code Empty}. */
public record GroupSummary(String id, String state, String protocolType) {}
