package dev.weir.broker.log.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class FrameHeaderTest {
    private static final long RUN = 77;

    private final FrameHeader header = new FrameHeader(RUN, 9, 8, 1000, 3, FrameHeader.SAME_FILE, 500, 12345);
    private final ByteBuffer bytes = ByteBuffer.allocate(FrameHeader.BYTES);

    @Test
    void isReadOnlyByTheRunThatWroteIt() {
        header.write(bytes);

        assertThat(FrameHeader.read(bytes, RUN)).isEqualTo(header);
        assertThat(FrameHeader.read(bytes, RUN + 1)).isNull();
    }

    @Test
    void noFlippedBitGoesUnnoticed() {
        for (int bit = 0; bit < FrameHeader.BYTES * Byte.SIZE; bit++) {
            header.write(bytes);
            bytes.put(bit / Byte.SIZE, (byte) (bytes.get(bit / Byte.SIZE) ^ (1 << (bit % Byte.SIZE))));
            assertThat(FrameHeader.read(bytes, RUN)).isNull();
        }
    }
}
