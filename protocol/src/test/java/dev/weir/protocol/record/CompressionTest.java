package dev.weir.protocol.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.github.luben.zstd.Zstd;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.LeakCheck;
import dev.weir.protocol.Seeds;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.xerial.snappy.Snappy;

/** The forms of each codec that clients other than Kafka's own send or rely on, and hostile ones. */
class CompressionTest {
    @RegisterExtension
    final LeakCheck memory = new LeakCheck();

    private final List<SimpleRecord> records = Batches.random(Seeds.random("codecs"), 100, 3000);
    private final byte[] plainBatch = Batches.byKafka(Compression.NONE, records);
    private final byte[] plain = Batches.payload(plainBatch);

    @Test
    void readsRawSnappy() throws IOException {
        assertThat(read(Compression.SNAPPY, Snappy.compress(plain))).isEqualTo(records);
    }

    @Test
    void writesXerialsHeaderBigEndian() {
        assertThat(ByteBufUtil.hexDump(compress(Compression.SNAPPY, plain)))
                .startsWith("82534e4150505900" + "00000001" + "00000001");
    }

    @Test
    void writesLz4WithIndependentBlocksAndRefusesLinkedOnes() {
        byte[] frame = compress(Compression.LZ4, plain);
        assertThat(ByteBufUtil.hexDump(frame)).startsWith("04224d18" + "6040" + "82");

        frame[4] = 0x40;
        assertRefused(Compression.LZ4, frame, ErrorCode.INVALID_RECORD, "independent blocks");
    }

    @Test
    void readsLz4WithEveryOption() throws IOException {
        ByteArrayOutputStream frame = new ByteArrayOutputStream();
        try (OutputStream out = new LZ4FrameOutputStream(
                frame,
                BLOCKSIZE.SIZE_4MB,
                plain.length,
                FLG.Bits.BLOCK_INDEPENDENCE,
                FLG.Bits.BLOCK_CHECKSUM,
                FLG.Bits.CONTENT_SIZE,
                FLG.Bits.CONTENT_CHECKSUM)) {
            out.write(plain);
        }
        byte[] bytes = frame.toByteArray();
        assertThat(read(Compression.LZ4, bytes)).isEqualTo(records);

        bytes[100]++;
        assertRefused(Compression.LZ4, bytes, ErrorCode.INVALID_RECORD, "block's checksum");
    }

    @Test
    void readsGzipWithEveryOption() {
        byte[] header = ByteBufUtil.decodeHexDump("1f8b081e0000000000ff" + "0200aabb" + "6e00" + "636300");
        CRC32 checksum = new CRC32();
        checksum.update(header);
        byte[] usual = compress(Compression.GZIP, plain);
        ByteBuf member = Unpooled.buffer()
                .writeBytes(header)
                .writeShortLE((int) checksum.getValue())
                .writeBytes(usual, 10, usual.length - 10);

        assertThat(read(Compression.GZIP, ByteBufUtil.getBytes(member))).isEqualTo(records);
    }

    @Test
    void readsZstdThatStatesItsSize() {
        assertThat(read(Compression.ZSTD, Zstd.compress(plain))).isEqualTo(records);
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "SNAPPY", "ZSTD"})
    void readsStreamsThatFollowEachOther(Compression compression) {
        ByteBuf both = Unpooled.wrappedBuffer(
                compress(compression, Arrays.copyOf(plain, 1000)),
                compress(compression, Arrays.copyOfRange(plain, 1000, plain.length)));

        assertThat(read(compression, ByteBufUtil.getBytes(both))).isEqualTo(records);
    }

    @ParameterizedTest
    @CsvSource({"GZIP, 1, 9", "LZ4, 9, 17", "ZSTD, -5, 15"})
    void aStrongerLevelCompressesMore(Compression compression, int weak, int strong) {
        String text = Seeds.random("words")
                .ints(5000, 0, 300)
                .mapToObj(i -> "word" + i)
                .collect(Collectors.joining());
        List<SimpleRecord> words = List.of(new SimpleRecord(text.getBytes(UTF_8)));
        ByteBuf batch = memory.buffer(Batches.byKafka(Compression.NONE, words));

        ByteBuf stronger = memory.own(compression.recompress(batch, batch.readerIndex(), strong));
        ByteBuf weaker = memory.own(compression.recompress(batch, batch.readerIndex(), weak));

        assertThat(stronger.readableBytes()).isLessThan(weaker.readableBytes());
        assertThat(Batches.readWithKafka(stronger)).isEqualTo(words);
        assertThat(Batches.readWithKafka(weaker)).isEqualTo(words);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void aCutOrPaddedStreamIsRefusedAndTheCodecRecovers(Compression compression) {
        byte[] whole = compress(compression, plain);
        SplittableRandom random = Seeds.random(compression);
        for (int i = 1; i < 30; i++) {
            for (int length : new int[] {i, whole.length - i, whole.length + i, random.nextInt(1, whole.length)}) {
                assertRefused(compression, Arrays.copyOf(whole, length), ErrorCode.INVALID_RECORD, "The batch");
            }
        }
        assertThat(read(compression, whole)).isEqualTo(records);
    }

    @Test
    void aSnappyBlockThatLiesAboutItsSizeGetsNoMemory() {
        byte[] claimsOneHundredMegabytes = ByteBufUtil.decodeHexDump("80c2d72f" + "00ff");

        assertRefused(Compression.SNAPPY, claimsOneHundredMegabytes, ErrorCode.INVALID_RECORD, "claims more");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void stopsAtTheLimit(Compression compression) throws IOException {
        int limit = 1 << 20;
        CodecPool pool = new CodecPool(compression);
        try (Codec codec = pool.borrow();
                Scratch fits = new Scratch(memory.allocator, 0, limit);
                Scratch overflows = new Scratch(memory.allocator, 0, limit)) {
            codec.decompress(
                    memory.buffer(compress(compression, new byte[limit])).nioBuffer(), fits);
            assertThat(fits.size()).isEqualTo(limit);

            ByteBuf bomb = memory.buffer(compress(compression, new byte[8 * limit]));
            long before = memory.allocator.metric().usedDirectMemory();
            assertThatExceptionOfType(ApiException.class)
                    .isThrownBy(() -> codec.decompress(bomb.nioBuffer(), overflows))
                    .returns(ErrorCode.MESSAGE_TOO_LARGE, ApiException::errorCode);
            assertThat(memory.allocator.metric().usedDirectMemory() - before)
                    .isLessThanOrEqualTo(limit + Scratch.SLACK_BYTES);
        }
    }

    @Test
    void aBatchCannotExpandPastTheStatedLimit() {
        byte[] megabyte = compress(Compression.ZSTD, new byte[1 << 20]);
        ByteBuf bomb = Unpooled.buffer();
        for (int bytes = 0; bytes <= Compression.MAX_DECOMPRESSED_BYTES; bytes += 1 << 20) {
            bomb.writeBytes(megabyte);
        }

        assertRefused(Compression.ZSTD, ByteBufUtil.getBytes(bomb), ErrorCode.MESSAGE_TOO_LARGE, "134217728 bytes");
    }

    private byte[] compress(Compression compression, byte[] bytes) {
        ByteBuf batch = memory.buffer(Batches.withPayload(plainBatch, Compression.NONE, bytes));
        return Batches.payload(ByteBufUtil.getBytes(
                memory.own(compression.recompress(batch, batch.readerIndex(), Compression.DEFAULT_LEVEL))));
    }

    private List<SimpleRecord> read(Compression compression, byte[] payload) {
        return Batches.read(memory.buffer(Batches.withPayload(plainBatch, compression, payload)));
    }

    private void assertRefused(Compression compression, byte[] payload, ErrorCode error, String reason) {
        assertThatExceptionOfType(ApiException.class)
                .isThrownBy(() -> read(compression, payload))
                .withMessageContaining(reason)
                .returns(error, ApiException::errorCode);
    }
}
