package dev.weir.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FrameDecoderTest {
    private final List<String> events = new ArrayList<>();
    private final EmbeddedChannel channel = new EmbeddedChannel(new FrameDecoder(
            frame -> {
                events.add(frame.toString(UTF_8));
                frame.release();
            },
            failure -> events.add(failure.getMessage())));

    @Test
    void findsFramesWhereverTheBytesAreCut() {
        byte[] stream = "\0\0\0\5first\0\0\0\6second".getBytes(UTF_8);
        for (int cut = 1; cut < stream.length; cut++) {
            events.clear();
            channel.writeInbound(
                    Unpooled.wrappedBuffer(stream, 0, cut), Unpooled.wrappedBuffer(stream, cut, stream.length - cut));

            assertThat(events).containsExactly("first", "second");
        }
    }

    @Test
    void saysSoWhenAWebServerAnswers() {
        channel.writeInbound(Unpooled.copiedBuffer("HTTP/1.1 400 Bad Request", UTF_8));

        assertThat(events).containsExactly("its answer is not in Kafka's plaintext protocol");
    }
}
