package dev.weir.broker.api.admin;

/** Kafka's codes for the things that have settings. */
final class ResourceTypes {
    static final byte TOPIC = 2;
    static final byte BROKER = 4;
    static final byte BROKER_LOGGER = 8;
    static final byte CLIENT_METRICS = 16;
    static final byte GROUP = 32;

    private ResourceTypes() {}

    static boolean isKnown(byte type) {
        return type == TOPIC || type == BROKER || type == BROKER_LOGGER || type == CLIENT_METRICS || type == GROUP;
    }
}
