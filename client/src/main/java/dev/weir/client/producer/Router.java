package dev.weir.client.producer;

import static java.util.Objects.requireNonNull;

import dev.weir.client.ClosedException;
import dev.weir.client.RefusedException;
import dev.weir.client.TimedOutException;
import dev.weir.client.internal.Alarm;
import dev.weir.client.internal.Loop;
import dev.weir.client.internal.Metadata;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicNames;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Puts each record into a batch of its partition, and holds it while its topic is unknown. On the producer's loop. */
final class Router {
    /** Asking about a topic can create it, so one that was deleted must not be asked about for ever. */
    private static final long IDLE_TOPIC_MS = 300_000;

    /** A flush waits for {@code settled}, which a user's handler that throws cannot leave pending. */
    private record Waiting(Encoded record, Promise<RecordMetadata> result, Promise<Void> settled, long deadlineMs) {}

    private static final class Topic {
        final String name;
        /** Never shrinks, because the queues hold the sequence numbers. */
        final List<PartitionQueue> queues = new ArrayList<>();

        final Queue<Waiting> waiting = new ArrayDeque<>(0);
        /** 0 while that is unknown. */
        int partitions;

        int sticky = ThreadLocalRandom.current().nextInt(1 << 20);
        long usedMs;

        Topic(String name) {
            this.name = name;
        }
    }

    private final Metadata metadata;
    private final Sender sender;
    private final BufferGauge buffer;
    private final Outcomes outcomes;
    private final Partitioner partitioner;
    private final int maxBatchBytes;
    private final long topicTimeoutMs;
    private final Alarm review;
    private final Map<String, Topic> topics = new HashMap<>();

    Router(
            Loop loop,
            ProducerOptions options,
            Metadata metadata,
            Sender sender,
            BufferGauge buffer,
            Outcomes outcomes) {
        this.metadata = metadata;
        this.sender = sender;
        this.buffer = buffer;
        this.outcomes = outcomes;
        partitioner = options.getPartitioner();
        maxBatchBytes =
                Math.min(options.get(ProducerOptions.BATCH_SIZE), options.get(ProducerOptions.MAX_REQUEST_SIZE));
        topicTimeoutMs =
                Math.min(options.get(ProducerOptions.MAX_BLOCK_MS), options.get(ProducerOptions.DELIVERY_TIMEOUT_MS));
        review = new Alarm(loop, this::review);
    }

    /** Whether a record for the topic can go straight into a batch. */
    boolean knows(String name) {
        Topic topic = topics.get(name);
        return topic != null && topic.partitions > 0 && topic.waiting.isEmpty();
    }

    void route(Encoded record, Promise<RecordMetadata> result) {
        if (knows(record.topic)) {
            append(record, result);
            return;
        }
        String whyInvalid = TopicNames.whyInvalid(record.topic);
        if (whyInvalid != null) {
            throw new RefusedException(ErrorCode.INVALID_TOPIC_EXCEPTION, "Topic " + record.topic, whyInvalid);
        }
        Topic topic = topics.computeIfAbsent(record.topic, Topic::new);
        topic.usedMs = Loop.nowMs();
        topic.waiting.add(new Waiting(record, result, Promise.promise(), topic.usedMs + topicTimeoutMs));
        buffer.add(record.bytes);
        review.ringSoon();
    }

    /** The topic's partitions must be known. */
    Batch append(Encoded record, @Nullable Promise<RecordMetadata> result) {
        Topic topic = requireNonNull(topics.get(record.topic));
        PartitionQueue queue = choose(topic, record);
        Batch batch = queue.openFor(record.bytes, maxBatchBytes);
        if (batch == null) {
            batch = queue.openNew(record.bytes, maxBatchBytes);
            topic.usedMs = batch.createdMs;
            sender.opened(queue);
        }
        buffer.add(batch.append(record, result));
        return batch;
    }

    List<Future<Void>> waiting() {
        return topics.values().stream()
                .flatMap(topic -> topic.waiting.stream())
                .map(waiting -> waiting.settled.future())
                .toList();
    }

    void onMetadata() {
        for (Topic topic : List.copyOf(topics.values())) {
            Metadata.Topic known = metadata.topics().get(topic.name);
            if (known != null && !known.leaders().isEmpty()) {
                topic.partitions = known.leaders().size();
                while (topic.queues.size() < topic.partitions) {
                    topic.queues.add(new PartitionQueue(new TopicPartition(topic.name, topic.queues.size())));
                }
                admitWaiting(topic);
            } else if (known != null
                    && known.error() != ErrorCode.NONE
                    && !known.error().retriable()) {
                failWaiting(topic, Long.MAX_VALUE, new RefusedException(known.error(), "Topic " + topic.name));
            }
        }
        review.ringSoon();
    }

    void close() {
        review.stop();
        List.copyOf(topics.values()).forEach(topic -> failWaiting(topic, Long.MAX_VALUE, new ClosedException()));
    }

    private PartitionQueue choose(Topic topic, Encoded record) {
        int index = record.partition != Partitioner.ANY
                ? record.partition
                : partitioner.partition(topic.name, record.key, record.value, topic.partitions);
        if (index == Partitioner.ANY) {
            return sticky(topic, record);
        }
        if (index < 0 || index >= topic.partitions) {
            metadata.refresh();
            throw new RefusedException(
                    ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                    "Topic " + topic.name,
                    "It has " + topic.partitions + " partitions, and none numbered " + index);
        }
        return topic.queues.get(index);
    }

    /** Stays with a partition until its batch is full or gone. */
    private PartitionQueue sticky(Topic topic, Encoded record) {
        if (topic.sticky < topic.partitions
                && topic.queues.get(topic.sticky).openFor(record.bytes, maxBatchBytes) != null) {
            return topic.queues.get(topic.sticky);
        }
        for (int tries = topic.partitions; tries > 0; tries--) {
            topic.sticky = (topic.sticky + 1) % topic.partitions;
            if (metadata.leader(topic.queues.get(topic.sticky).id).brokerId() != Metadata.NO_LEADER) {
                break;
            }
        }
        return topic.queues.get(topic.sticky);
    }

    private void admitWaiting(Topic topic) {
        while (!topic.waiting.isEmpty()) {
            Waiting next = topic.waiting.remove();
            buffer.add(-next.record.bytes);
            try {
                append(next.record, next.result).settled().onComplete(Loop.into(next.settled));
            } catch (RuntimeException e) {
                outcomes.refuse(next.result, e);
                next.settled.fail(e);
            }
        }
    }

    private void failWaiting(Topic topic, long dueByMs, Throwable failure) {
        // Counted first, because a handler may send its record again.
        for (int left = topic.waiting.size();
                left > 0 && !topic.waiting.isEmpty() && topic.waiting.element().deadlineMs <= dueByMs;
                left--) {
            Waiting next = topic.waiting.remove();
            buffer.add(-next.record.bytes);
            outcomes.refuse(next.result, failure);
            next.settled.fail(failure);
        }
    }

    /** Fails the records that have waited too long, and says which topics are still of interest. */
    private void review() {
        long now = Loop.nowMs();
        List<String> wanted = new ArrayList<>();
        for (Topic topic : List.copyOf(topics.values())) {
            if (!topic.waiting.isEmpty()) {
                failWaiting(
                        topic,
                        now,
                        new TimedOutException(
                                "Looking up topic " + topic.name, topicTimeoutMs, metadata.whyUnavailable(topic.name)));
            }
            if (!topic.waiting.isEmpty()) {
                wanted.add(topic.name);
                review.ringBy(topic.waiting.element().deadlineMs);
                metadata.refresh();
            } else if (topic.queues.isEmpty()) {
                topics.remove(topic.name);
            } else if (now - topic.usedMs < IDLE_TOPIC_MS
                    || topic.queues.stream().anyMatch(queue -> !queue.batches().isEmpty())) {
                wanted.add(topic.name);
            } else {
                topic.partitions = 0;
            }
        }
        metadata.watch(wanted, false);
    }
}
