package dev.weir.broker.config;

/** A topic's effective settings. */
public record TopicConfig() {}
