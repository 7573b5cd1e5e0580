package dev.weir.broker.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.disk.FileRange;
import dev.weir.broker.log.ModelLog.Batch;
import dev.weir.broker.log.ModelLog.Version;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/** Does random things to one replica without waiting for them, and holds every result against the model. */
final class ModelledReplica {
    private static final int PRODUCERS = 3;

    private record Unacknowledged(long endOffset, int version) {}

    private final StoreRig rig;
    private final ReplicaId replica;
    private final RandomGenerator random;
    private final boolean fsync;
    private final Consumer<Throwable> onViolation;
    private final ModelLog model = new ModelLog();
    private final ArrayDeque<Unacknowledged> unacknowledged = new ArrayDeque<>();
    private StoreRig.Log log;
    private int epoch;
    private boolean rewinding;
    private boolean closing;

    /** Counts all changes but appends. A read that overlaps one may see either side of it. */
    private int upheavals;

    ModelledReplica(StoreRig rig, ReplicaId replica, boolean fsync, Consumer<Throwable> onViolation) {
        this.rig = rig;
        this.replica = replica;
        this.random = rig.simulation.random();
        this.fsync = fsync;
        this.onViolation = onViolation;
    }

    void act() {
        int dice = random.nextInt(1000);
        if (log == null) {
            open();
            model.add(Version.emptyAt(0));
        } else if (dice < 4) {
            delete();
        } else if (dice < 200) {
            read();
        } else if (dice < 230) {
            search();
        } else if (rewinding) {
            return;
        } else if (dice < 250) {
            long offset = random.nextBoolean() ? someOffset() : Math.max(0, now().endOffset() - random.nextInt(12));
            rewind(now().truncatedTo(Math.max(offset, now().startOffset())), offset);
        } else if (dice < 253) {
            rewind(Version.emptyAt(random.nextLong(now().endOffset() + 100)), -1);
        } else if (dice < 270) {
            advanceStart();
        } else if (dice < 330) {
            checkProducersAndEpochs();
        } else if (rig.store.memory().hasRoom()) {
            append();
        }
    }

    /** After a restart, the log must be one of the versions that were not older than the promises made. */
    void verifyRecovered(boolean powerLoss) {
        List<Version> allowed = model.allowedAfter(powerLoss);
        unacknowledged.clear();
        rewinding = false;
        closing = false;
        log = null;
        if (!rig.store.recovered().contains(replica)) {
            assertThat(allowed).as("%s may be absent", replica).anyMatch(version -> !version.exists());
            model.resetTo(Version.ABSENT);
            return;
        }
        open();
        byte[] bytes = log.readAll();
        model.resetTo(allowed.reversed().stream()
                .filter(version -> version.exists()
                        && version.startOffset() == log.startOffset()
                        && version.endOffset() == log.endOffset()
                        && (log.startOffset() == log.endOffset()
                                || Arrays.equals(version.bytesFrom(version.startOffset()), bytes)))
                .findFirst()
                .orElseThrow(() -> new AssertionError("%s holds offsets %d to %d, expected one of %s"
                        .formatted(replica, log.startOffset(), log.endOffset(), describe(allowed)))));
        checkProducersAndEpochs();
    }

    void expectRefusals() {
        closing = true;
    }

    void promiseEverything() {
        if (!rewinding) {
            model.promise(model.number(), true);
        }
    }

    private static String describe(List<Version> versions) {
        return versions.stream()
                .map(version -> version.exists() ? version.startOffset() + ".." + version.endOffset() : "absent")
                .collect(Collectors.joining(", "));
    }

    private Version now() {
        return model.now();
    }

    private long someOffset() {
        return random.nextLong(now().startOffset(), now().endOffset() + 1);
    }

    private void open() {
        log = rig.open(replica);
        log.run(opened -> opened.onDurable(() -> {
            while (!unacknowledged.isEmpty() && unacknowledged.getFirst().endOffset() <= opened.durableOffset()) {
                model.promise(unacknowledged.removeFirst().version(), fsync);
            }
        }));
    }

    private void append() {
        epoch += random.nextInt(30) == 0 ? 1 : 0;
        long producerId = random.nextLong(-1, PRODUCERS);
        List<Batch> earlier = batchesOf(producerId);
        int producerEpoch = earlier.isEmpty() ? 0 : earlier.getLast().producerEpoch();
        int sequence = earlier.isEmpty() ? Integer.MAX_VALUE - 9 : nextSequence(earlier.getLast());
        if (random.nextInt(40) == 0) {
            producerEpoch++;
            sequence = 0;
        }
        long baseOffset = now().endOffset();
        long[] timestamps =
                random.longs(1 + random.nextInt(4), baseOffset, baseOffset + 60).toArray();
        int size = random.nextInt(100);
        int valueBytes = random.nextInt(size < 60 ? 100 : size < 98 ? 5_000 : 70_000);
        ByteBuf batch = producerId < 0
                ? Batches.of(producerId, -1, -1, valueBytes, timestamps)
                : Batches.of(producerId, producerEpoch, sequence, valueBytes, timestamps);
        byte[] stored = Batches.stored(batch, baseOffset, epoch);
        if (random.nextBoolean()) {
            assertThat(log.append(batch, epoch).baseOffset()).isEqualTo(baseOffset);
        } else {
            log.run(opened -> opened.appendAsFollower(Unpooled.wrappedBuffer(stored)));
        }
        int version = model.add(
                now().with(new Batch(baseOffset, epoch, producerId, producerEpoch, sequence, timestamps, stored)));
        unacknowledged.add(new Unacknowledged(now().endOffset(), version));
    }

    private List<Batch> batchesOf(long producerId) {
        return now().batches().stream()
                .filter(batch -> batch.producerId() == producerId)
                .toList();
    }

    private static int nextSequence(Batch batch) {
        return (batch.sequence() + batch.timestamps().length) & Integer.MAX_VALUE;
    }

    private void checkProducersAndEpochs() {
        for (long producerId = 0; producerId < PRODUCERS; producerId++) {
            List<Batch> own = batchesOf(producerId);
            own = own.subList(Math.max(0, own.size() - 5), own.size());
            for (Batch batch : own) {
                if (batch.endOffset() > now().startOffset()
                        && batch.producerEpoch() == own.getLast().producerEpoch()) {
                    assertThat(log.append(Unpooled.wrappedBuffer(batch.bytes()), epoch)
                                    .baseOffset())
                            .isEqualTo(batch.baseOffset());
                }
            }
            if (!own.isEmpty() && own.getLast().endOffset() > now().startOffset()) {
                Batch last = own.getLast();
                ByteBuf skipping = Batches.from(producerId, last.producerEpoch(), nextSequence(last) ^ 1024, 1);
                assertThatThrownBy(() -> log.append(skipping, epoch)).hasMessageContaining("sequence");
            }
        }
        assertThat(log.endOffset()).isEqualTo(now().endOffset());
        List<Batch> visible = now().startOffset() < now().endOffset() ? now().from(now().startOffset()) : List.of();
        for (int index = 0; index < visible.size(); index++) {
            Batch batch = visible.get(index);
            if (index == visible.size() - 1 || visible.get(index + 1).epoch() != batch.epoch()) {
                EpochEnd end = log.get(opened -> opened.endOf(batch.epoch()));
                int epochOfLast = log.get(opened -> opened.epochAt(batch.endOffset() - 1));
                assertThat(end).isEqualTo(new EpochEnd(batch.epoch(), batch.endOffset()));
                assertThat(epochOfLast).isEqualTo(batch.epoch());
            }
        }
    }

    /** @param offset where to truncate, or -1 to restart at the version's offset */
    private void rewind(Version after, long offset) {
        if (offset >= now().endOffset()) {
            return;
        }
        long target = Math.max(offset, now().startOffset());
        if (offset >= 0 && target == now().endOffset()) {
            return;
        }
        int version = model.add(after);
        rewinding = true;
        upheavals++;
        StoreRig.Log rewound = log;
        Future<Void> done =
                log.get(opened -> offset < 0 ? opened.restartAt(after.endOffset()) : opened.truncateTo(target));
        expect(done, () -> log != rewound, _ -> {
            model.promise(version, true);
            if (log == rewound && !closing) {
                rewinding = false;
                upheavals++;
                unacknowledged.clear();
                assertThat(log.startOffset()).isEqualTo(after.startOffset());
                checkProducersAndEpochs();
            }
        });
    }

    private void advanceStart() {
        long offset = someOffset();
        if (offset > now().startOffset()) {
            int version = model.add(now().startingAt(offset));
            upheavals++;
            expect(
                    log.get(opened -> opened.advanceStartOffset(offset)),
                    () -> false,
                    _ -> model.promise(version, true));
        }
    }

    private void delete() {
        int version = model.add(Version.ABSENT);
        Future<Void> done = log.get(_ -> rig.store.delete(replica));
        log = null;
        rewinding = false;
        upheavals++;
        unacknowledged.clear();
        expect(done, () -> false, _ -> model.promise(version, true));
    }

    private void read() {
        Version version = now();
        long offset = someOffset();
        long limit = random.nextBoolean() ? version.endOffset() : someOffset();
        int maxBytes = random.nextInt(random.nextBoolean() ? 2_000 : 300_000);
        boolean atLeastOne = random.nextBoolean();
        BooleanSupplier disturbed = disturbedSinceNow();
        expect(log.get(opened -> opened.read(offset, limit, maxBytes, atLeastOne)), disturbed, records -> {
            byte[] bytes = Batches.bytesOf(records);
            hold(records, bytes);
            List<?> batches = Batches.parse(bytes);
            if (disturbed.getAsBoolean()) {
                return;
            }
            List<Batch> expected = version.from(offset).stream()
                    .filter(batch -> offset < limit && batch.endOffset() <= limit)
                    .toList();
            boolean firstFits =
                    !expected.isEmpty() && (atLeastOne || expected.getFirst().bytes().length <= maxBytes);
            assertThat(batches.size()).isBetween(firstFits ? 1 : 0, firstFits ? expected.size() : 0);
            assertThat(bytes.length <= maxBytes || batches.size() == 1).isTrue();
            assertThat(Arrays.mismatch(bytes, version.bytesFrom(offset))).isIn(-1, bytes.length);
            long estimate = log.get(opened -> opened.bytesBetween(offset, limit));
            assertThat(estimate)
                    .isGreaterThanOrEqualTo(expected.stream()
                            .mapToLong(batch -> batch.bytes().length)
                            .sum());
        });
    }

    /** Plays a send that is slow, or stuck until it is revoked. */
    private void hold(Records records, byte[] bytes) {
        if (!(records instanceof FileRange range)) {
            records.release();
            return;
        }
        var owner = rig.platform;
        boolean[] ended = {false};
        Runnable end = () -> {
            if (!ended[0] && !owner.isDead() && !rig.disk.hasCrashed()) {
                ended[0] = true;
                assertThat(Arrays.equals(Batches.bytesOf(range), bytes))
                        .as("a send's bytes are unchanged")
                        .isTrue();
                range.release();
            }
        };
        range.onRevoked(() -> rig.simulation.after(random.nextInt(5), end));
        rig.simulation.after(random.nextBoolean() ? 1 : 60_000, end);
    }

    private void search() {
        long limit = someOffset();
        List<TimedOffset> records = now().recordsBelow(limit);
        long largest = records.stream()
                .max(Comparator.comparingLong(TimedOffset::timestamp))
                .map(TimedOffset::timestamp)
                .orElse(0L);
        boolean byTime = random.nextBoolean();
        long timestamp = byTime ? someOffset() + random.nextInt(70) : largest;
        TimedOffset expected = records.stream()
                .filter(record -> record.timestamp() >= timestamp)
                .findFirst()
                .orElse(TimedOffset.NONE);
        BooleanSupplier disturbed = disturbedSinceNow();
        expect(
                log.get(opened -> byTime ? opened.findByTime(timestamp, limit) : opened.findLargestTimestamp(limit)),
                disturbed,
                found -> assertThat(disturbed.getAsBoolean() ? expected : found).isEqualTo(expected));
    }

    private BooleanSupplier disturbedSinceNow() {
        int before = rewinding ? -1 : upheavals;
        return () -> upheavals != before;
    }

    /** A future swallows what its listeners throw, so violations are handed to the test. */
    private <T> void expect(Future<T> future, BooleanSupplier mayBeRefused, Consumer<T> check) {
        future.onComplete(outcome -> {
            try {
                if (rig.disk.hasCrashed()) {
                    return;
                }
                if (outcome.succeeded()) {
                    check.accept(outcome.result());
                } else if (!(outcome.cause() instanceof ApiException refusal
                        && refusal.errorCode() != ErrorCode.KAFKA_STORAGE_ERROR
                        && (closing || mayBeRefused.getAsBoolean()))) {
                    onViolation.accept(outcome.cause());
                }
            } catch (AssertionError | RuntimeException e) {
                onViolation.accept(e);
            }
        });
    }
}
