package dev.weir.systemtest.groups;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Bootstrap;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Apache Kafka's consumer, polling in a group on a thread of its own and committing what it has read. */
final class RunningConsumer implements ConsumerRebalanceListener, AutoCloseable {
    private final Queue<String> values = new ConcurrentLinkedQueue<>();
    private final Set<TopicPartition> owned = ConcurrentHashMap.newKeySet();
    private final Queue<TopicPartition> givenUp = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile boolean stopping;

    private RunningConsumer() {}

    static RunningConsumer start(Bootstrap brokers, String group, String topic) {
        return start(brokers, group, topic, Map.of());
    }

    /** @param topics a pattern, which an ordinary name is too */
    static RunningConsumer start(Bootstrap brokers, String group, String topics, Map<String, ?> settings) {
        Map<String, Object> all = new HashMap<>(Map.of(
                "group.id", group,
                "heartbeat.interval.ms", 50,
                "metadata.max.age.ms", 200,
                "enable.auto.commit", true,
                "auto.commit.interval.ms", 50));
        all.putAll(settings);
        var running = new RunningConsumer();
        KafkaConsumer<String, String> consumer = brokers.consumer(all);
        Thread.ofPlatform().daemon().start(() -> running.run(consumer, Pattern.compile(topics)));
        return running;
    }

    List<String> values() {
        return List.copyOf(values);
    }

    /** Every partition that was revoked or lost so far. */
    List<TopicPartition> givenUp() {
        return List.copyOf(givenUp);
    }

    Set<TopicPartition> awaitPartitions(int count) {
        return Await.value(
                "a consumer has " + count + " partitions", () -> Set.copyOf(owned), now -> now.size() == count);
    }

    Throwable awaitFailure() {
        Await.until("a consumer fails", ended::isCompletedExceptionally);
        return ended.exceptionNow();
    }

    void stop() {
        stopping = true;
        Await.until("a consumer stops", ended::isDone);
    }

    @Override
    public void close() {
        stop();
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        owned.addAll(partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        givenUp.addAll(partitions);
        owned.removeAll(Set.copyOf(partitions));
    }

    private void run(KafkaConsumer<String, String> consumer, Pattern topics) {
        try (consumer) {
            consumer.subscribe(topics, this);
            while (!stopping) {
                consumer.poll(Duration.ofMillis(20)).forEach(record -> values.add(record.value()));
            }
        } catch (RuntimeException e) {
            ended.completeExceptionally(e);
        }
        ended.complete(null);
    }
}
