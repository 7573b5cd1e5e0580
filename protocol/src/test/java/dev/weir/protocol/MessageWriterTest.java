package dev.weir.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.protocol.message.FetchResponse;
import dev.weir.protocol.message.FetchResponse.FetchableTopicResponse;
import dev.weir.protocol.message.FetchResponse.PartitionData;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MessageWriterTest {
    private static final short VERSION = 12;
    private static final int SMALL = 100;
    private static final int LARGE = 10_000;

    @RegisterExtension
    final LeakCheck memory = new LeakCheck();

    private final MessageWriter writer = new MessageWriter(memory.allocator);

    /** Records of a kind that the writer does not know. */
    private record Foreign(ByteBuf bytes) implements Records {
        @Override
        public int sizeInBytes() {
            return bytes.readableBytes();
        }

        @Override
        public void release() {
            bytes.release();
        }
    }

    @Test
    void framesComeOutInOrderWithTheirRecordsInPlace() {
        for (int use = 0; use < 2; use++) {
            writeFrame(response(inMemory(SMALL), foreign(SMALL), inMemory(LARGE), foreign(0)));
            writeFrame(response(foreign(LARGE)));
            long size = writer.sizeInBytes();

            ByteBuf sent = drain();

            assertThat((long) sent.readableBytes()).isEqualTo(size);
            assertThat(readFrame(sent))
                    .isEqualTo(response(inMemory(SMALL), inMemory(SMALL), inMemory(LARGE), inMemory(0)));
            assertThat(readFrame(sent)).isEqualTo(response(inMemory(LARGE)));
            assertThat(sent.isReadable()).isFalse();
            assertThat(writer.isEmpty()).isTrue();
        }
    }

    @Test
    void smallRecordsAreCopiedAndLargeOnesRetained() {
        BufferRecords small = inMemory(SMALL);
        BufferRecords large = inMemory(LARGE);

        writeFrame(response(small, large));

        assertThat(small.buffer().refCnt()).isOne();
        assertThat(large.buffer().refCnt()).isEqualTo(2);
        List<Integer> sizes = new ArrayList<>();
        writer.drainTo(part -> sizes.add(memory.own(part).readableBytes()), Records::release);
        assertThat(sizes).hasSize(3).element(1).isEqualTo(LARGE);
        assertThat(large.sizeInBytes()).isEqualTo(LARGE);
    }

    @Test
    void aWriterThatTakesOverRecordsReleasesThem() {
        ByteBuf small = bytes(SMALL);
        ByteBuf large = bytes(LARGE);
        MessageWriter owner = MessageWriter.takingOverRecords(memory.allocator);

        response(new BufferRecords(small), new BufferRecords(large), Records.EMPTY)
                .write(owner, VERSION);
        assertThat(small.refCnt()).isZero();
        assertThat(large.refCnt()).isOne();

        owner.discard();
        assertThat(large.refCnt()).isZero();
    }

    @Test
    void aFrameThatFailsLeavesTheOthersWhole() {
        writeFrame(response(foreign(SMALL)));
        FetchResponse unwritable = response(foreign(LARGE), inMemory(LARGE));
        unwritable.responses.add(new FetchableTopicResponse().topic("x".repeat(40_000)));

        assertThatThrownBy(() -> writeFrame(unwritable)).hasMessageContaining("at most 32767 bytes");
        writer.abortFrame();
        writeFrame(response(foreign(LARGE)));

        ByteBuf sent = drain();
        assertThat(readFrame(sent)).isEqualTo(response(inMemory(SMALL)));
        assertThat(readFrame(sent)).isEqualTo(response(inMemory(LARGE)));
        assertThat(sent.isReadable()).isFalse();
    }

    @Test
    void aConsumerThatFailsLeaksNothing() {
        writeFrame(response(foreign(SMALL), foreign(SMALL), inMemory(LARGE)));

        assertThatThrownBy(() -> writer.drainTo(ByteBuf::release, records -> {
                    records.release();
                    throw new IllegalStateException("closed");
                }))
                .hasMessage("closed");

        assertThat(writer.isEmpty()).isTrue();
    }

    @Test
    void framesCannotOverlapOrBeSentUnfinished() {
        assertThatThrownBy(writer::endFrame).isInstanceOf(IllegalStateException.class);
        writer.beginFrame();
        assertThatThrownBy(writer::beginFrame).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(this::drain).isInstanceOf(IllegalStateException.class);
        writer.discard();
    }

    private void writeFrame(FetchResponse response) {
        writer.beginFrame();
        response.write(writer, VERSION);
        writer.endFrame();
    }

    private static FetchResponse readFrame(ByteBuf sent) {
        ByteBuf frame = sent.readSlice(sent.readInt());
        FetchResponse response = FetchResponse.read(frame, VERSION);
        assertThat(frame.isReadable()).isFalse();
        return response;
    }

    private ByteBuf drain() {
        ByteBuf sent = Unpooled.buffer();
        writer.drainTo(
                part -> sent.writeBytes(memory.own(part)),
                records -> sent.writeBytes(memory.own(((Foreign) records).bytes())));
        return sent;
    }

    private static FetchResponse response(Records... records) {
        FetchableTopicResponse topic = new FetchableTopicResponse().topic("t");
        for (Records each : records) {
            topic.partitions.add(new PartitionData().records(each));
        }
        FetchResponse response = new FetchResponse();
        response.responses.add(topic);
        return response;
    }

    private BufferRecords inMemory(int size) {
        return new BufferRecords(memory.own(bytes(size)));
    }

    private Foreign foreign(int size) {
        return new Foreign(bytes(size));
    }

    private ByteBuf bytes(int size) {
        return memory.allocator.directBuffer(size + 1).writeBytes(Seeds.bytes(Seeds.random(size), size));
    }
}
