package dev.weir.broker.config;

/** A broker's settings. */
public final class BrokerConfig {}
