package dev.weir.systemtest.wire;

import static dev.weir.systemtest.fixture.Requests.BY_NAME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.Wire;
import dev.weir.systemtest.fixture.WirePartition;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.RequestHeader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest {
    private final Broker broker = Shared.broker();

    @AutoClose
    private final WirePartition partition = WirePartition.create(broker, Map.of());

    private final Wire wire = partition.wire();

    @Test
    void answersAnApiVersionsFromTheFutureInTheOldestLayoutAndStaysOpen() {
        byte[] request = Wire.frame(
                new RequestHeader(ApiKeys.API_VERSIONS, (short) 3, "future", 77), new ApiVersionsRequestData());
        ByteBuffer.wrap(request).putShort(6, (short) 999);
        wire.sendBytes(request);

        ByteBuffer frame = wire.receiveFrame();
        assertThat(frame.getInt()).isEqualTo(77);
        var answer = new ApiVersionsResponseData(new ByteBufferAccessor(frame), (short) 0);
        assertThat(frame.remaining()).isZero();
        assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.UNSUPPORTED_VERSION);

        short newest = answer.apiKeys().find(ApiKeys.API_VERSIONS.id).maxVersion();
        ApiVersionsResponseData retried = wire.call(
                new ApiVersionsRequestData().setClientSoftwareName("test").setClientSoftwareVersion("1"), newest);
        assertThat(retried.errorCode()).isZero();
    }

    /** Without Produce 0, librdkafka stops compressing; other clients look for the rest. */
    @ParameterizedTest
    @EnumSource(
            names = {
                "PRODUCE",
                "FIND_COORDINATOR",
                "JOIN_GROUP",
                "SYNC_GROUP",
                "HEARTBEAT",
                "LEAVE_GROUP",
                "LIST_GROUPS",
                "DESCRIBE_GROUPS",
                "DELETE_GROUPS",
                "SASL_HANDSHAKE"
            })
    void advertisesVersionZero(ApiKeys api) {
        ApiVersionsResponseData answer = wire.call(new ApiVersionsRequestData(), 0);
        assertThat(answer.apiKeys().find(api.id))
                .isNotNull()
                .returns((short) 0, ApiVersionsResponseData.ApiVersion::minVersion);
    }

    @ParameterizedTest
    @ValueSource(shorts = {0, 1, 2})
    void refusesTheProduceVersionsThatItOnlyAdvertises(short version) {
        var header = new RequestHeader(ApiKeys.PRODUCE, (short) 3, "old", 1);
        byte[] request = Wire.frame(header, partition.produceRequest(Batches.of("old")));
        ByteBuffer.wrap(request).putShort(6, version);
        try (Wire old = broker.connect()) {
            old.sendBytes(request);
            assertThat(old.isClosedByBroker()).isTrue();
        }
        assertThat(partition.endOffset()).isZero();
    }

    @Test
    void keepsAnswersInOrderBehindAWaitingFetch() {
        wire.send(partition.fetchRequest(0).setMinBytes(1).setMaxWaitMs(Integer.MAX_VALUE), BY_NAME);
        wire.send(Requests.metadata(partition.topic()), 12);
        wire.send(new ApiVersionsRequestData(), 0);
        try (var other = new WirePartition(broker, partition.topic(), 0)) {
            assertThat(other.endOffset()).isZero();
            assertThat(wire.hasAnswer()).isFalse();
            other.append(Batches.of("wake up"));
        }

        var fetched = WirePartition.only(wire.<FetchResponseData>receive());
        assertThat(Batches.values((MemoryRecords) fetched.records())).containsExactly("wake up");
        assertThat(wire.<MetadataResponseData>receive().topics()).hasSize(1);
        assertThat(wire.<ApiVersionsResponseData>receive().errorCode()).isZero();
    }

    @Test
    void appliesPipelinedRequestsInTheOrderSent() {
        List<String> values =
                IntStream.range(0, 300).mapToObj(Integer::toString).toList();
        for (int index = 0; index < values.size(); index++) {
            short acks = (short) (index % 2 == 0 ? 1 : -1);
            wire.send(partition.produceRequest(Batches.of(values.get(index))).setAcks(acks), BY_NAME);
        }
        for (int offset = 0; offset < values.size(); offset++) {
            assertThat(WirePartition.only(wire.<ProduceResponseData>receive()).baseOffset())
                    .isEqualTo(offset);
        }
        assertThat(partition.values()).isEqualTo(values);
    }

    @Test
    void understandsARequestThatArrivesByteByByte() {
        var header = new RequestHeader(ApiKeys.PRODUCE, (short) BY_NAME, "slow", 5);
        for (byte next : Wire.frame(header, partition.produceRequest(Batches.of("slow")))) {
            wire.sendBytes(new byte[] {next});
        }
        assertThat(wire.receiveFrame().getInt()).isEqualTo(5);
        assertThat(partition.values()).containsExactly("slow");
    }

    @Test
    void doesNotAnswerAcksZero() {
        wire.send(partition.produceRequest(Batches.of("unanswered")).setAcks((short) 0), BY_NAME);
        assertThat(partition.append(Batches.of("answered"))).isEqualTo(1);
    }

    @Test
    void closesTheConnectionWhenAcksZeroFails() {
        wire.send(
                partition
                        .produceRequest(Batches.withBadChecksum(Batches.of("bad")))
                        .setAcks((short) 0),
                BY_NAME);
        assertThat(wire.isClosedByBroker()).isTrue();
    }

    @Test
    void givesARecreatedTopicANewId() {
        Uuid first = wire.<MetadataResponseData>call(Requests.metadata(partition.topic()))
                .topics()
                .find(partition.topic())
                .topicId();
        partition.append(Batches.of("gone"));
        try (Admin admin = broker.admin()) {
            Await.result(admin.deleteTopics(List.of(partition.topic())).all());
        }

        assertThat(Topics.create(broker, partition.topic(), 1, Map.of())).isNotIn(first, Uuid.ZERO_UUID);
        Await.until("the new topic is empty", () -> partition.endOffset() == 0);
    }
}
