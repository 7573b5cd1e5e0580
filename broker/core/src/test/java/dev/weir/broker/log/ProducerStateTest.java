package dev.weir.broker.log;

import static dev.weir.broker.log.StoreRig.EVENTS;
import static dev.weir.broker.log.StoreRig.ORDERS;
import static dev.weir.broker.log.StoreRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.protocol.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProducerStateTest {
    private static final long PRODUCER = 7;

    private final StoreRig rig = new StoreRig(1);
    private StoreRig.Log log;

    @BeforeEach
    void openLog() {
        rig.settings.put("producer.id.expiration.ms", "60000");
        rig.topicSettings.put("internal.segment.bytes", "1000");
        rig.start();
        log = rig.open(ORDERS);
    }

    private Appended send(int epoch, int sequence, int records) {
        return log.append(Batches.from(PRODUCER, epoch, sequence, records));
    }

    private void assertLastFiveAreRecognised(int batches) {
        for (int batch = batches - 5; batch < batches; batch++) {
            assertThat(send(0, 2 * batch, 2)).isEqualTo(new Appended(2L * batch, 2L * batch + 2, 0));
        }
        assertRefused(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, () -> send(0, 2 * (batches - 6), 2));
        assertRefused(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, () -> send(0, 2 * batches + 1, 2));
        assertThat(log.endOffset()).isEqualTo(2L * batches);
    }

    @Test
    void aRetryOfTheLastFiveGetsItsOriginalOffsetAfterRestartsToo() throws IOException {
        IntStream.range(0, 8).forEach(batch -> send(0, 2 * batch, 2));
        assertLastFiveAreRecognised(8);
        assertRefused(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, () -> send(0, 14, 1));

        log.awaitDurable();
        rig.losePower();
        rig.start();
        log = rig.open(ORDERS);
        assertLastFiveAreRecognised(8);

        rig.restartCleanly();
        log = rig.open(ORDERS);
        assertLastFiveAreRecognised(8);
    }

    @Test
    void aFollowerRecognisesThemOnceItLeads() {
        IntStream.range(0, 8).forEach(batch -> send(0, 2 * batch, 2));
        ByteBuf copied = Unpooled.wrappedBuffer(log.readAll());
        log = rig.open(EVENTS);

        log.run(opened -> opened.appendAsFollower(copied));

        assertLastFiveAreRecognised(8);
    }

    @ParameterizedTest
    @ValueSource(ints = {39, 35, 32, 7})
    void afterATruncationTheLastFiveAreThoseThatAreLeft(int batchesLeft) {
        IntStream.range(0, 40).forEach(batch -> send(0, 2 * batch, 2));

        log.await(opened -> opened.truncateTo(2L * batchesLeft + 1));
        assertLastFiveAreRecognised(batchesLeft);

        rig.losePower();
        rig.start();
        log = rig.open(ORDERS);
        assertLastFiveAreRecognised(batchesLeft);
    }

    @Test
    void sequencesWrapEvenInsideABatch() {
        send(0, Integer.MAX_VALUE - 1, 4);
        assertThat(send(0, Integer.MAX_VALUE - 1, 4).baseOffset()).isZero();
        assertThat(send(0, 2, 1).baseOffset()).isEqualTo(4);
    }

    @Test
    void aProducerMayRaiseItsEpochFromSequenceZeroAndTheOldOneIsFenced() {
        send(3, 50, 1);
        assertRefused(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, () -> send(4, 51, 1));
        assertThat(send(4, 0, 1).baseOffset()).isOne();
        assertRefused(ErrorCode.INVALID_PRODUCER_EPOCH, () -> send(3, 50, 1));

        log.await(opened -> opened.truncateTo(1));

        assertThat(send(3, 51, 1).baseOffset()).isOne();
    }

    @Test
    void anIdleProducerIsForgotten() {
        send(0, 0, 1);
        rig.simulation.runFor(59_000);
        assertRefused(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, () -> send(0, 9, 1));

        rig.simulation.runFor(62_000);

        assertThat(send(0, 9, 1).baseOffset()).isOne();
    }
}
