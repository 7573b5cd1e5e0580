package dev.weir.client.producer;

import static java.util.Objects.requireNonNull;

import dev.weir.client.ClientMetrics;
import dev.weir.client.ClosedException;
import dev.weir.client.RefusedException;
import dev.weir.client.TimedOutException;
import dev.weir.client.UnreachableException;
import dev.weir.client.internal.Alarm;
import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.ByTopic;
import dev.weir.client.internal.Connection;
import dev.weir.client.internal.Loop;
import dev.weir.client.internal.Metadata;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.ProduceRequest;
import dev.weir.protocol.message.ProduceResponse;
import dev.weir.protocol.record.Compression;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends the batches that are ready to their leaders, and decides what each answer means. On the producer's loop. */
final class Sender {
    /** The batches of one request, and their queues. */
    private static final class Load {
        final Map<TopicPartition, Batch> batches = new LinkedHashMap<>();
        final List<PartitionQueue> queues = new ArrayList<>();
        long plainBytes;
    }

    private final Brokers brokers;
    private final Metadata metadata;
    private final Retries retries;
    private final Outcomes outcomes;
    private final ClientMetrics metrics;
    private final @Nullable ProducerIds ids;
    private final Acks acks;
    private final Compression compression;
    private final int maxInFlight;
    private final int maxRetries;
    private final int maxRequestBytes;
    private final long lingerMs;
    private final long deliveryTimeoutMs;
    private final Alarm alarm;

    /** The queues that hold batches. One that is served goes to the back. */
    private final Set<PartitionQueue> active = new LinkedHashSet<>();

    private final Map<Integer, Integer> requestsByBroker = new HashMap<>();
    private int flushes;

    Sender(Loop loop, ProducerOptions options, Brokers brokers, Metadata metadata, Retries retries, Outcomes outcomes) {
        this.brokers = brokers;
        this.metadata = metadata;
        this.retries = retries;
        this.outcomes = outcomes;
        metrics = options.getMetrics();
        alarm = new Alarm(loop, this::sendWhatIsReady);
        ids = options.isIdempotent() ? new ProducerIds(brokers, retries, alarm::ringSoon) : null;
        acks = options.get(ProducerOptions.ACKS);
        compression = options.get(ProducerOptions.COMPRESSION_TYPE);
        maxInFlight = options.get(ProducerOptions.MAX_IN_FLIGHT);
        maxRetries = options.get(ProducerOptions.RETRIES);
        maxRequestBytes = options.get(ProducerOptions.MAX_REQUEST_SIZE);
        lingerMs = options.get(ProducerOptions.LINGER_MS);
        deliveryTimeoutMs = options.get(ProducerOptions.DELIVERY_TIMEOUT_MS);
        if (lingerMs >= deliveryTimeoutMs) {
            throw new IllegalArgumentException("delivery.timeout.ms must be longer than linger.ms");
        }
    }

    void opened(PartitionQueue queue) {
        active.add(queue);
        wake();
    }

    void wake() {
        alarm.ringSoon();
    }

    List<Future<Void>> unsettled() {
        return active.stream()
                .flatMap(queue -> queue.batches().stream())
                .map(Batch::settled)
                .toList();
    }

    /** No batch lingers until then. */
    void hurryUntil(Future<Void> flushed) {
        flushes++;
        flushed.onComplete(outcome -> flushes--);
        wake();
    }

    void close() {
        alarm.stop();
        List.copyOf(active).forEach(queue -> failUntil(queue, Long.MAX_VALUE, batch -> new ClosedException()));
    }

    /** One request for each broker at most, so that compressing never holds the loop for long. */
    private void sendWhatIsReady() {
        long now = Loop.nowMs();
        Throwable noId = ids == null ? null : ids.takeRefusal();
        Map<Integer, Load> loads = new HashMap<>();
        for (PartitionQueue queue : List.copyOf(active)) {
            if (noId != null) {
                failUntil(queue, Long.MAX_VALUE, batch -> noId);
            }
            expire(queue, now);
            offer(queue, now, loads);
        }
        loads.forEach(this::send);
        if (!loads.isEmpty()) {
            wake();
        }
    }

    private void expire(PartitionQueue queue, long now) {
        for (Batch batch : queue.batches()) {
            if (!batch.isDecided()) {
                if (now - batch.createdMs >= deliveryTimeoutMs) {
                    failUntil(queue, now - deliveryTimeoutMs, this::timedOut);
                    wake();
                } else {
                    alarm.ringBy(batch.createdMs + deliveryTimeoutMs);
                }
                return;
            }
        }
    }

    private Throwable timedOut(Batch batch) {
        Throwable cause = batch.lastFailure;
        if (metadata.leader(batch.partition).brokerId() == Metadata.NO_LEADER) {
            cause = metadata.whyUnavailable(batch.partition.topic());
        } else if (cause == null && ids != null) {
            cause = ids.lastFailure();
        }
        return new TimedOutException("Delivery to " + batch.partition, deliveryTimeoutMs, cause);
    }

    private void failUntil(PartitionQueue queue, long createdByMs, Function<Batch, Throwable> failure) {
        List<Batch> due = queue.batches().stream()
                .filter(batch -> batch.createdMs <= createdByMs)
                .toList();
        due.forEach(batch -> queue.fail(batch, failure.apply(batch)));
        retireFinished(queue);
        // Those in flight stay in the queue until their answer, but their senders need not wait for it.
        due.forEach(outcomes::publish);
    }

    private void offer(PartitionQueue queue, long now, Map<Integer, Load> loads) {
        if (queue.batches().isEmpty()) {
            return;
        }
        int leader = metadata.leader(queue.id).brokerId();
        if (leader == Metadata.NO_LEADER) {
            metadata.refresh();
            return;
        }
        Batch batch = requestsByBroker.getOrDefault(leader, 0) < maxInFlight
                ? queue.next(leader, maxInFlight, ids != null)
                : null;
        if (batch == null) {
            return;
        }
        long dueMs =
                Math.max(queue.notBeforeMs(), batch.createdMs + (queue.isOpen(batch) && flushes == 0 ? lingerMs : 0));
        if (dueMs > now) {
            alarm.ringBy(dueMs);
            return;
        }
        Load load = loads.get(leader);
        if ((load != null && load.plainBytes + batch.plainBytes() > maxRequestBytes)
                || (ids != null && !queue.sequence(batch, ids))) {
            return;
        }
        load = loads.computeIfAbsent(leader, broker -> new Load());
        load.batches.put(queue.id, batch);
        load.queues.add(queue);
        load.plainBytes += batch.plainBytes();
        queue.sent(batch, leader);
        active.remove(queue);
        active.add(queue);
    }

    private void send(int broker, Load load) {
        requestsByBroker.merge(broker, 1, Integer::sum);
        transmit(broker, load).onComplete(outcome -> {
            requestsByBroker.merge(broker, -1, Integer::sum);
            Map<TopicPartition, ProduceResponse.PartitionProduceResponse> answers = new HashMap<>();
            if (outcome.succeeded() && acks != Acks.NONE) {
                outcome.result()
                        .responses
                        .forEach(topic -> topic.partitionResponses.forEach(
                                one -> answers.put(new TopicPartition(topic.name, one.index), one)));
            }
            for (PartitionQueue queue : load.queues) {
                Batch batch = requireNonNull(load.batches.get(queue.id));
                queue.answered(batch);
                if (outcome.failed()) {
                    onFailure(queue, batch, outcome.cause());
                } else if (acks == Acks.NONE) {
                    batch.succeed(-1, -1);
                } else {
                    onAnswer(queue, batch, answers.get(queue.id));
                }
            }
            load.queues.forEach(this::retireFinished);
            wake();
        });
    }

    private Future<ProduceResponse> transmit(int broker, Load load) {
        try {
            int timeoutMs = brokers.requestTimeoutMs();
            var request = new ProduceRequest()
                    .acks(acks.code())
                    .timeoutMs(timeoutMs)
                    .topicData(ByTopic.nest(
                            load.batches.keySet(),
                            one -> new ProduceRequest.PartitionProduceData()
                                    .index(one.partition())
                                    .records(new BufferRecords(requireNonNull(load.batches.get(one))
                                            .seal(compression))),
                            (name, entries) -> new ProduceRequest.TopicProduceData()
                                    .name(name)
                                    .partitionData(entries)));
            Connection connection = brokers.connection(broker, Brokers.Lane.RECORDS);
            return acks == Acks.NONE
                    ? connection.sendOneWay(request, timeoutMs).mapEmpty()
                    : connection.send(request, ProduceResponse.class, timeoutMs);
        } catch (RuntimeException | LinkageError e) {
            // The error is that of a codec whose native library cannot be loaded.
            return Future.failedFuture(e);
        }
    }

    private void onAnswer(
            PartitionQueue queue, Batch batch, ProduceResponse.@Nullable PartitionProduceResponse answer) {
        if (answer == null) {
            onFailure(queue, batch, new UnreachableException("The broker's answer left out " + queue.id, null));
            return;
        }
        ErrorCode error = ErrorCode.forCode(answer.errorCode);
        if (error == ErrorCode.NONE || error == ErrorCode.DUPLICATE_SEQUENCE_NUMBER) {
            queue.stored(batch);
            batch.succeed(answer.baseOffset, answer.logAppendTimeMs);
            return;
        }
        var refusal = new RefusedException(error, "Partition " + queue.id, answer.errorMessage);
        boolean tooLarge = error == ErrorCode.MESSAGE_TOO_LARGE || error == ErrorCode.RECORD_LIST_TOO_LARGE;
        boolean outOfOrder = error == ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER
                || error == ErrorCode.UNKNOWN_PRODUCER_ID
                || error == ErrorCode.INVALID_PRODUCER_EPOCH;
        if (outOfOrder && ids != null) {
            batch.lastFailure = refusal;
            queue.outOfOrder(batch);
            queue.retryAt(Math.max(queue.notBeforeMs(), Loop.nowMs() + retries.backoffMs(1)));
        } else if ((tooLarge || !answer.recordErrors.isEmpty()) && batch.count() > 1 && !batch.isDecided()) {
            // In the end only the records that are at fault fail.
            queue.split(batch);
        } else {
            onFailure(queue, batch, refusal);
        }
    }

    private void onFailure(PartitionQueue queue, Batch batch, Throwable failure) {
        if (Retries.canHelp(failure)) {
            metadata.refresh();
        }
        if (Retries.canHelp(failure) && batch.failedTries < maxRetries) {
            batch.lastFailure = failure;
            queue.retryAt(Loop.nowMs() + retries.backoffMs(++batch.failedTries));
            metrics.produceRetried(queue.id.topic(), batch.count());
        } else {
            queue.fail(batch, failure);
        }
    }

    private void retireFinished(PartitionQueue queue) {
        for (Batch batch = queue.pollFinished(); batch != null; batch = queue.pollFinished()) {
            outcomes.retire(batch);
        }
        if (queue.batches().isEmpty()) {
            active.remove(queue);
        }
    }
}
