package dev.weir.bench;

import java.util.Map;

/** A client under test. Each call makes a client of its own, and returns when the work is done and checked. */
interface Contender extends AutoCloseable {
    int PARTITIONS = 6;

    /** Without keys, idempotent, with {@code acks=all} and a callback for each record. */
    void produce(String topic, int records, byte[] value);

    /** Reads a topic of so many records from its start, checksums verified, and returns the bytes of their values. */
    long consume(String topic, int records);

    @Override
    void close();

    static Contender named(String name, String servers) {
        return switch (name) {
            case "weir" -> new WeirContender(servers);
            case "apache" -> new ApacheContender(servers, Map.of());
            case "apache-tuned" ->
                new ApacheContender(
                        servers,
                        Map.of(
                                "batch.size",
                                256 << 10,
                                "max.poll.records",
                                5000,
                                "receive.buffer.bytes",
                                -1,
                                "send.buffer.bytes",
                                -1));
            default -> throw new IllegalArgumentException("There is no contender " + name);
        };
    }
}
