package dev.weir.broker.simulation;

import dev.weir.broker.log.Appended;
import dev.weir.broker.log.PartitionLog;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.replication.Partition;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.record.BatchBuilder;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;

/**
 * A client of one partition. With acks=all it is idempotent, and sends all its unanswered batches, at most five, again
 * and again to whichever broker is said to lead. With acks=1 it sends each batch once.
 */
final class Producer {
    private static final int MAX_IN_FLIGHT = 5;
    private static final long RETRY_MS = 300;
    private static final long TIMESTAMP = 1_800_000_000_000L;
    private static final Set<ErrorCode> RETRIABLE = EnumSet.of(
            ErrorCode.NOT_LEADER_OR_FOLLOWER,
            ErrorCode.NOT_ENOUGH_REPLICAS,
            ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND);

    private static final class Batch {
        final int firstSequence;
        final int records;
        final int padding;
        long lowestOffset = Long.MAX_VALUE;

        Batch(int firstSequence, int records, int padding) {
            this.firstSequence = firstSequence;
            this.records = records;
            this.padding = padding;
        }
    }

    final TopicState topic;
    final int index;
    final List<Value> acknowledgedByLeader = new ArrayList<>();

    private final World world;
    private final Ledger ledger;
    private final int number;
    private final boolean allReplicas;
    private final Deque<Batch> unanswered = new ArrayDeque<>();
    private long producerId = RecordBatch.NO_PRODUCER_ID;
    private int nextSequence;
    private int answeredEpoch;
    private boolean retryDue;

    /** The last leader that it was told of. A client can stay with one that has long been replaced. */
    private BrokerRun leader;

    Producer(World world, int number, TopicState topic, int index, boolean allReplicas) {
        this.world = world;
        this.number = number;
        this.topic = topic;
        this.index = index;
        this.allReplicas = allReplicas;
        this.ledger = world.invariants.ledger(topic.name(), topic.id(), index);
    }

    boolean isDone() {
        return unanswered.isEmpty() || isTopicDeleted();
    }

    /** Deleting records from here on could take away what a new leader needs to recognise a repeated batch. */
    long lowestUnansweredOffset() {
        return unanswered.stream().mapToLong(batch -> batch.lowestOffset).min().orElse(Long.MAX_VALUE);
    }

    void produce() {
        if (unanswered.size() < MAX_IN_FLIGHT) {
            RandomGenerator random = world.random();
            Batch batch = new Batch(
                    nextSequence, 1 + random.nextInt(3), random.nextInt(random.nextInt(30) == 0 ? 20_000 : 100));
            nextSequence += batch.records;
            unanswered.add(batch);
            send();
        }
    }

    private boolean isTopicDeleted() {
        TopicState stored = world.storedTopic(topic.name());
        return stored == null || !stored.id().equals(topic.id());
    }

    private void send() {
        if (isDone()) {
            return;
        }
        retryLater();
        List<BrokerRun> serving = world.serving();
        if (serving.isEmpty()) {
            return;
        }
        BrokerRun asked = world.anyOf(serving);
        if (allReplicas && producerId == RecordBatch.NO_PRODUCER_ID) {
            asked.member.controller().nextProducerId().onSuccess(this::onProducerId);
            return;
        }
        if (leader == null || leader.platform.isDead() || world.random().nextInt(4) == 0) {
            TopicState known = asked.member.view().topic(topic.id());
            PartitionState state = known == null ? null : known.partition(index);
            leader = state == null || !state.hasLeader() ? null : world.machine(state.leader()).run;
        }
        BrokerRun run = leader;
        Partition partition = run == null || run.replicas == null ? null : run.replicas.find(topic.id(), index);
        if (partition == null) {
            leader = null;
        } else {
            partition.loop().execute(() -> appendAll(run, partition));
        }
    }

    private void onProducerId(long id) {
        world.invariants.onProducerId(id);
        if (producerId == RecordBatch.NO_PRODUCER_ID) {
            producerId = id;
            send();
        }
    }

    private void retryLater() {
        if (!retryDue) {
            retryDue = true;
            world.simulation.after(RETRY_MS, () -> {
                retryDue = false;
                send();
            });
        }
    }

    private void appendAll(BrokerRun run, Partition partition) {
        // Like a real client, it never goes back to a leader from before one that has answered it.
        if (partition.checkLeader(Partition.ANY_EPOCH) != ErrorCode.NONE || partition.leaderEpoch() < answeredEpoch) {
            leader = null;
            return;
        }
        try {
            for (Batch batch : List.copyOf(unanswered)) {
                append(run, partition, batch);
            }
        } catch (ApiException refusal) {
            leader = null;
            ledger.require(RETRIABLE.contains(refusal.errorCode()), () -> "refused a batch: " + refusal.getMessage());
        }
    }

    private void append(BrokerRun run, Partition partition, Batch batch) {
        ByteBuf bytes = encode(batch);
        Appended[] appended = {null};
        try {
            appended[0] = partition.append(bytes, allReplicas, error -> {
                if (error == ErrorCode.NONE) {
                    onAcknowledged(partition, batch, appended[0]);
                }
            });
        } finally {
            bytes.release();
        }
        batch.lowestOffset = Math.min(batch.lowestOffset, appended[0].baseOffset());
        if (!allReplicas) {
            unanswered.remove(batch);
        }
        if (!run.member.holdsLease()) {
            ledger.onAcceptedWithoutLease(partition.leaderEpoch());
        }
    }

    private void onAcknowledged(Partition partition, Batch batch, Appended where) {
        long safeOffset = allReplicas ? partition.highWatermark() : ((PartitionLog) partition.log()).durableOffset();
        ledger.require(
                where.endOffset() <= safeOffset, () -> "acknowledged " + where + " while safe only to " + safeOffset);
        answeredEpoch = Math.max(answeredEpoch, partition.leaderEpoch());
        if (allReplicas) {
            for (int i = 0; i < batch.records; i++) {
                ledger.onCommitted(where.baseOffset() + i, new Value(number, batch.firstSequence + i));
            }
            // Some answers never reach the client.
            if (batch.equals(unanswered.peekFirst()) && world.random().nextInt(20) > 0) {
                unanswered.removeFirst();
            }
        } else {
            acknowledgedByLeader.add(new Value(number, batch.firstSequence));
        }
    }

    private ByteBuf encode(Batch batch) {
        try (BatchBuilder builder = new BatchBuilder(ByteBufAllocator.DEFAULT)) {
            if (allReplicas) {
                builder.producer(producerId, (short) 0, batch.firstSequence);
            }
            for (int i = 0; i < batch.records; i++) {
                Value value = new Value(number, batch.firstSequence + i);
                builder.append(TIMESTAMP, null, value.toBytes(batch.padding));
            }
            return builder.build();
        }
    }
}
