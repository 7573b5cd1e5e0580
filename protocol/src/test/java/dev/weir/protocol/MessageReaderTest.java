package dev.weir.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.protocol.message.DeleteGroupsRequest;
import dev.weir.protocol.message.FetchRequest;
import dev.weir.protocol.message.OffsetFetchRequest;
import dev.weir.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopic;
import dev.weir.protocol.message.ProduceRequest;
import dev.weir.protocol.message.ProduceRequest.PartitionProduceData;
import dev.weir.protocol.message.ProduceRequest.TopicProduceData;
import dev.weir.protocol.sample.message.RareTypes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageReaderTest {
    private static final short V0 = 0;
    private static final short V1 = 1;

    @Test
    void recordsAreAnUnretainedViewOfTheInput() {
        PartitionProduceData partition = new PartitionProduceData().records(new BufferRecords(hex("010203")));
        ProduceRequest request =
                new ProduceRequest().topicData(List.of(new TopicProduceData().partitionData(List.of(partition))));
        ByteBuf input = Unpooled.wrappedBuffer(Messages.toBytes(request, (short) 3));

        Records records = ProduceRequest.read(input, (short) 3)
                .topicData
                .get(0)
                .partitionData
                .get(0)
                .records;
        input.setByte(input.writerIndex() - 1, 9);

        assertThat(records).isEqualTo(new BufferRecords(hex("010209")));
        assertThat(input.refCnt()).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "0, 7fffffff 0000,   needs 2147483647 bytes",
        "2, ffffffff07 00,   needs 2147483646 bytes",
        "2, ffffffff0f 00,   more than 31 bits",
        "2, ffffffffff01,    more than 31 bits",
        "0, ffffffff,        cannot be null",
        "0, 00000001 ffff,   cannot be null",
        "2, 01 01 00 7f,     needs 127 bytes"
    })
    void aLyingLengthIsRefusedBeforeAnythingIsAllocated(short version, String bytes, String reason) {
        assertThatThrownBy(() -> DeleteGroupsRequest.read(hex(bytes), version))
                .isInstanceOf(MalformedMessageException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aRequestCannotInflateIntoAMultitudeOfObjects() {
        assertThat(readGroups(100_000, "").groupsNames).hasSize(100_000);
        assertThat(readGroups(400_000, "group-1").groupsNames).hasSize(400_000);
        assertThatThrownBy(() -> readGroups(400_000, "")).hasMessageContaining("400000 elements");
        assertThatThrownBy(() -> readGroups(MessageReader.MAX_REQUEST_ELEMENTS + 1, "group-1"))
                .hasMessageContaining("may have only " + MessageReader.MAX_REQUEST_ELEMENTS);
    }

    @Test
    void aRequestCannotNameAMultitudeOfPartitions() {
        OffsetFetchRequestTopic half =
                new OffsetFetchRequestTopic().partitionIndexes(new int[MessageReader.MAX_REQUEST_ELEMENTS / 2]);
        byte[] atLimit = Messages.toBytes(new OffsetFetchRequest().topics(List.of(half, half)), (short) 1);
        byte[] beyond = Messages.toBytes(new OffsetFetchRequest().topics(List.of(half, half, half)), (short) 1);

        assertThat(OffsetFetchRequest.read(Unpooled.wrappedBuffer(atLimit), (short) 1).topics)
                .hasSize(2);
        assertThatThrownBy(() -> OffsetFetchRequest.read(Unpooled.wrappedBuffer(beyond), (short) 1))
                .hasMessageContaining("may have only 0 more");
    }

    @Test
    void aStringThatCouldNotBeWrittenBackIsRefused() {
        byte[] notUtf8 = new byte[20_000];
        Arrays.fill(notUtf8, (byte) 0xFF);
        ByteBuf request =
                Unpooled.buffer().writeInt(1).writeShort(notUtf8.length).writeBytes(notUtf8);

        assertThatThrownBy(() -> DeleteGroupsRequest.read(request, V0)).hasMessageContaining("longer than 32767");
    }

    @Test
    void aTaggedFieldCannotReadPastItsSize() {
        byte[] request = Messages.toBytes(new FetchRequest().clusterId("abc"), (short) 12);
        int sizeOfField = request.length - "abc".length() - 2;
        request[sizeOfField]--;

        assertThatThrownBy(() -> FetchRequest.read(Unpooled.wrappedBuffer(request), (short) 12))
                .hasMessageContaining("needs 3 bytes, but 2 remain");
    }

    @Test
    void typesThatKafkasMessagesRarelyUse() {
        RareTypes message = new RareTypes()
                .port(65_535)
                .offsets(new long[] {-2})
                .codes(List.of((short) 3))
                .ids(List.of(new UUID(4, 5)))
                .note(new byte[] {6});
        String fields = "ffff 3fe0000000000000 %1$s fffffffffffffffe %1$s 0003 %1$s 0000000000000004 0000000000000005";
        ByteBuf flexible = hex(fields.formatted("02") + " ff 01 c801 02 0206");

        assertThat(Messages.toBytes(message, V0))
                .isEqualTo(ByteBufUtil.getBytes(hex(fields.formatted("00000001") + "07")));
        assertThat(Messages.toBytes(message, V1)).isEqualTo(ByteBufUtil.getBytes(flexible));
        assertThat(RareTypes.read(flexible, V1)).isEqualTo(message).isNotEqualTo(new RareTypes());
        assertThat(message)
                .hasToString("RareTypes(port=65535, rate=0.5, offsets=[-2], codes=[3], "
                        + "ids=[00000000-0000-0004-0000-000000000005], owner=null, note=1 bytes)");
        assertThatThrownBy(() -> Messages.toBytes(message.port(65_536), V0)).hasMessageContaining("does not fit");
    }

    private static DeleteGroupsRequest readGroups(int count, String name) {
        byte[] bytes = Messages.toBytes(new DeleteGroupsRequest().groupsNames(Collections.nCopies(count, name)), V0);
        return DeleteGroupsRequest.read(Unpooled.wrappedBuffer(bytes), V0);
    }

    private static ByteBuf hex(String digits) {
        return Unpooled.wrappedBuffer(ByteBufUtil.decodeHexDump(digits.replace(" ", "")));
    }
}
