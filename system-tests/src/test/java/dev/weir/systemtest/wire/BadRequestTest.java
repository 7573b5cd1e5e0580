package dev.weir.systemtest.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.Metrics;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.Wire;
import dev.weir.systemtest.fixture.WirePartition;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each bad request costs its own connection and nothing else. */
class BadRequestTest {
    private static final String BUFFERS = "weir_network_buffer_bytes";
    private static final String RECEIVED = "weir_network_received_bytes_total";
    private static final int MAX_REQUEST_BYTES = 100 << 20;

    private final WeirBroker broker = Shared.weir();

    @AutoClose
    private final WirePartition bystander = WirePartition.create(broker, Map.of());

    @AfterEach
    void otherConnectionsCarryOn() {
        assertThat(bystander.append(Batches.of("unharmed"))).isZero();
    }

    static Stream<Named<byte[]>> badRequests() {
        return Stream.of(
                Named.of("a negative length", hex("ffffffff")),
                Named.of("an empty frame", hex("00000000")),
                Named.of(
                        "one byte over the limit",
                        ByteBuffer.allocate(4).putInt(MAX_REQUEST_BYTES + 1).array()),
                Named.of("the largest length", hex("7fffffff")),
                Named.of("HTTP", "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8)),
                Named.of("a TLS hello", hex("16030100 f4010000 f00303")),
                Named.of("half a header", framed("0003 0001")),
                Named.of("an unknown API", framed("03e7 0000 00000001 ffff")),
                Named.of("a negative API", framed("ff00 0000 00000001 ffff")),
                Named.of("an unknown version", framed("0003 0063 00000001 ffff 00 00")),
                Named.of("a negative version", framed("0003 ffff 00000001 ffff 00000000")),
                Named.of("a client id longer than the frame", framed("0003 0001 00000001 7fff 61")),
                Named.of("two billion topics", framed("0003 0001 00000001 ffff 7fffffff")),
                Named.of("two billion topics, compactly", framed("0003 0009 00000001 ffff 00 ffffffff07")),
                Named.of("a null topic name", framed("0003 0001 00000001 ffff 00000001 ffff")),
                Named.of("an endless varint", framed("0003 0009 00000001 ffff 00 ffffffffffffffffffff")),
                Named.of("two billion tagged fields", framed("0003 0009 00000001 ffff ffffffff07")),
                Named.of("a tagged field longer than the frame", framed("0003 0009 00000001 ffff 01 05 ffffffff07")),
                Named.of(
                        "records longer than the frame",
                        framed(
                                "0000 0003 00000001 ffff ffff 0001 00001000 00000001 0001 74 00000001 00000000 7fffffff")));
    }

    @ParameterizedTest
    @MethodSource("badRequests")
    void closesTheConnection(byte[] request) {
        try (Wire wire = broker.connect()) {
            wire.sendBytes(request);
            assertThat(wire.isClosedByBroker()).isTrue();
        }
    }

    @Test
    void storesNothingOfARequestThatEndsEarly() {
        var header = new RequestHeader(ApiKeys.PRODUCE, (short) Requests.BY_NAME, "short", 1);
        byte[] whole = Wire.frame(header, bystander.produceRequest(Batches.of("cut off")));
        for (int length = Integer.BYTES; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            try (Wire hangsUp = broker.connect()) {
                hangsUp.sendBytes(cut);
            }
            try (Wire admitsIt = broker.connect()) {
                admitsIt.sendBytes(
                        ByteBuffer.wrap(cut).putInt(0, length - Integer.BYTES).array());
                assertThat(admitsIt.isClosedByBroker())
                        .as("closed after %d bytes", length)
                        .isTrue();
            }
        }
    }

    @Test
    void holdsMemoryForWhatWasSentAndNotForWhatWasAnnounced() {
        int connections = 50;
        byte[] start = ByteBuffer.allocate(1000).putInt(MAX_REQUEST_BYTES).array();
        Metrics before = broker.metrics();
        List<Wire> wires = Stream.generate(broker::connect).limit(connections).toList();
        try {
            wires.forEach(wire -> wire.sendBytes(start));
            long sent = (long) connections * start.length;
            Metrics after = Await.value(
                    "the broker has read it all",
                    broker::metrics,
                    now -> now.sum(RECEIVED) >= before.sum(RECEIVED) + sent);

            // Five gigabytes were announced. The allowance is for the read buffers that all connections share.
            assertThat(after.sum(BUFFERS) - before.sum(BUFFERS)).isLessThan(sent + (4 << 20));
            assertThat(bystander.endOffset()).isZero();
        } finally {
            wires.forEach(Wire::close);
        }
    }

    @Test
    void freesAPartlySentRequestWhenItsConnectionCloses() {
        int sent = 16 << 20;
        long before = broker.metrics().sum(BUFFERS);
        try (Wire wire = broker.connect()) {
            wire.sendBytes(ByteBuffer.allocate(sent).putInt(MAX_REQUEST_BYTES).array());
            Await.until("the broker holds it", () -> broker.metrics().sum(BUFFERS) > before + sent / 2);
        }
        Await.until("the broker lets go", () -> broker.metrics().sum(BUFFERS) < before + sent / 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../x", "..", ".", "", "a/b", "a b", "x\u0000", "ü"})
    void refusesATopicNameThatIsNotAPlainFileName(String name) {
        Wire wire = bystander.wire();
        CreateTopicsResponseData created = wire.call(Topics.request(Topics.describe(name, 1, 1, Map.of())));
        MetadataResponseData described = wire.call(Requests.metadata(name));
        var produced = bystander.produce(Requests.produce(name, Uuid.ZERO_UUID, 0, Batches.of("a")));

        assertThat(Errors.forCode(created.topics().find(name).errorCode())).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
        assertThat(Errors.forCode(described.topics().find(name).errorCode())).isEqualTo(Errors.INVALID_TOPIC_EXCEPTION);
        assertThat(Errors.forCode(produced.errorCode())).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(Folders.list(broker.dataFolder().getParent(), "-0")).isEmpty();
        assertThat(Folders.list(broker.dataFolder(), "/" + name + "-0")).isEmpty();
    }

    private static byte[] framed(String digits) {
        byte[] body = hex(digits);
        return ByteBuffer.allocate(Integer.BYTES + body.length)
                .putInt(body.length)
                .put(body)
                .array();
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }
}
