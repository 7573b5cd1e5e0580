package dev.weir.client.producer;

import dev.weir.client.ClientOptions;
import dev.weir.client.Option;
import dev.weir.protocol.record.Compression;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The options of a {@link Producer}. */
public final class ProducerOptions extends ClientOptions<ProducerOptions> {
    public static final Option<Acks> ACKS =
            Option.choice("acks", Acks.ALL, Map.of("0", Acks.NONE, "1", Acks.LEADER, "all", Acks.ALL, "-1", Acks.ALL));
    public static final Option<Boolean> ENABLE_IDEMPOTENCE = Option.flag("enable.idempotence", true);
    public static final Option<Integer> RETRIES = Option.number("retries", Integer.MAX_VALUE, 0);
    public static final Option<Integer> DELIVERY_TIMEOUT_MS = Option.number("delivery.timeout.ms", 120_000, 1);
    public static final Option<Integer> MAX_BLOCK_MS = Option.number("max.block.ms", 60_000, 1);
    public static final Option<Integer> MAX_IN_FLIGHT = Option.number("max.in.flight.requests.per.connection", 5, 1);
    public static final Option<Integer> BUFFER_MEMORY = Option.number("buffer.memory", 32 << 20, 1024);
    public static final Option<Integer> BATCH_SIZE = Option.number("batch.size", 256 << 10, 0);
    public static final Option<Integer> LINGER_MS = Option.number("linger.ms", 0, 0);
    public static final Option<Integer> MAX_REQUEST_SIZE = Option.number("max.request.size", 1 << 20, 1);
    public static final Option<Compression> COMPRESSION_TYPE = Option.choice("compression.type", Compression.NONE);

    /** A broker remembers so many of a producer's batches, to tell a retry from a new one. */
    private static final int MAX_IDEMPOTENT_IN_FLIGHT = 5;

    private Partitioner partitioner = Partitioner.DEFAULT;

    public ProducerOptions() {
        super(List.of(
                ACKS,
                ENABLE_IDEMPOTENCE,
                RETRIES,
                DELIVERY_TIMEOUT_MS,
                MAX_BLOCK_MS,
                MAX_IN_FLIGHT,
                BUFFER_MEMORY,
                BATCH_SIZE,
                LINGER_MS,
                MAX_REQUEST_SIZE,
                COMPRESSION_TYPE));
    }

    public ProducerOptions(ProducerOptions other) {
        super(other);
        partitioner = other.partitioner;
    }

    public ProducerOptions setAcks(Acks acks) {
        return set(ACKS, acks);
    }

    /** Left alone, it is on unless another option rules it out. Set to true, it makes such an option an error. */
    public ProducerOptions setIdempotent(boolean idempotent) {
        return set(ENABLE_IDEMPOTENCE, idempotent);
    }

    public ProducerOptions setRetries(int retries) {
        return set(RETRIES, retries);
    }

    /** How long a batch may take, from its first record to its acknowledgement. */
    public ProducerOptions setDeliveryTimeout(Duration timeout) {
        return setMillis(DELIVERY_TIMEOUT_MS, timeout);
    }

    /** How long a record may wait to learn its topic's partitions. Kafka's client blocks meanwhile; this one does not. */
    public ProducerOptions setTopicTimeout(Duration timeout) {
        return setMillis(MAX_BLOCK_MS, timeout);
    }

    /** The requests that may await an answer from one broker. */
    public ProducerOptions setMaxInFlight(int requests) {
        return set(MAX_IN_FLIGHT, requests);
    }

    public ProducerOptions setBufferMemory(int bytes) {
        return set(BUFFER_MEMORY, bytes);
    }

    /** The most that a batch of several records holds, before compression. */
    public ProducerOptions setBatchSize(int bytes) {
        return set(BATCH_SIZE, bytes);
    }

    /** How long a batch that is not full waits for more. With zero it waits for the event loop's present task to end. */
    public ProducerOptions setLinger(Duration linger) {
        return setMillis(LINGER_MS, linger);
    }

    /** The most bytes of records in a request, before compression, and so the largest record. */
    public ProducerOptions setMaxRequestSize(int bytes) {
        return set(MAX_REQUEST_SIZE, bytes);
    }

    public ProducerOptions setCompression(Compression compression) {
        return set(COMPRESSION_TYPE, compression);
    }

    public ProducerOptions setPartitioner(Partitioner partitioner) {
        this.partitioner = partitioner;
        return this;
    }

    public Partitioner getPartitioner() {
        return partitioner;
    }

    /**
     * Whether retries can neither repeat nor reorder records.
     *
     * @throws IllegalArgumentException if options contradict each other
     */
    public boolean isIdempotent() {
        if (!get(ENABLE_IDEMPOTENCE)) {
            return false;
        }
        if (get(ACKS) != Acks.ALL || get(RETRIES) == 0) {
            if (isSet(ENABLE_IDEMPOTENCE)) {
                throw new IllegalArgumentException("enable.idempotence needs acks=all, and retries above 0");
            }
            return false;
        }
        if (get(MAX_IN_FLIGHT) > MAX_IDEMPOTENT_IN_FLIGHT) {
            throw new IllegalArgumentException(MAX_IN_FLIGHT.name() + " can be at most " + MAX_IDEMPOTENT_IN_FLIGHT
                    + " unless enable.idempotence is false");
        }
        return true;
    }

    @Override
    protected ProducerOptions self() {
        return this;
    }
}
