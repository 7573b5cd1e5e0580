package dev.weir.server;

import dev.weir.protocol.ApiKey;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.Messages;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.ApiVersionsRequest;
import dev.weir.protocol.message.FetchRequest;
import dev.weir.protocol.message.FetchResponse;
import dev.weir.protocol.message.FindCoordinatorRequest;
import dev.weir.protocol.message.InitProducerIdRequest;
import dev.weir.protocol.message.InitProducerIdResponse;
import dev.weir.protocol.message.JoinGroupRequest;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.LeaveGroupRequest;
import dev.weir.protocol.message.ListOffsetsRequest;
import dev.weir.protocol.message.MetadataRequest;
import dev.weir.protocol.message.OffsetCommitRequest;
import dev.weir.protocol.message.OffsetFetchRequest;
import dev.weir.protocol.message.ProduceRequest;
import dev.weir.protocol.message.ProduceResponse;
import dev.weir.protocol.message.RequestHeader;
import dev.weir.protocol.message.ResponseHeader;
import dev.weir.protocol.message.SyncGroupRequest;
import dev.weir.protocol.record.BatchBuilder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Plays a producer and a group's consumer for {@link Training}, one blocking request at a time. */
final class TrainingClient {
    private static final String TOPIC = "training";
    private static final String GROUP = "training";
    private static final int BATCHES = 200;
    private static final int TIMEOUT_MS = 30_000;
    private static final int RETRY_PAUSE_MS = 10;

    private final Socket socket;

    private TrainingClient(Socket socket) {
        this.socket = socket;
    }

    static void exercise(String host, int port) {
        try (Socket socket = new Socket(host, port)) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(TIMEOUT_MS);
            TrainingClient client = new TrainingClient(socket);
            client.discover();
            client.produceAndFetch();
            client.joinAndCommit();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void discover() {
        call(new ApiVersionsRequest().clientSoftwareName("weir").clientSoftwareVersion("1"), 3);
        var topic = new MetadataRequest.MetadataRequestTopic().name(TOPIC);
        call(new MetadataRequest().topics(List.of(topic)).allowAutoTopicCreation(true), 12);
        retry("fetch", () -> fetch(0));
        var latest = new ListOffsetsRequest.ListOffsetsPartition().timestamp(-1);
        call(
                new ListOffsetsRequest()
                        .replicaId(-1)
                        .topics(List.of(new ListOffsetsRequest.ListOffsetsTopic()
                                .name(TOPIC)
                                .partitions(List.of(latest)))),
                7);
    }

    private void produceAndFetch() {
        InitProducerIdResponse producer =
                (InitProducerIdResponse) call(new InitProducerIdRequest().transactionalId(null), 4);
        require(producer.errorCode == 0, producer);
        for (int sequence = 0; sequence < BATCHES; sequence++) {
            ProduceResponse.PartitionProduceResponse stored = produce(producer, sequence);
            require(stored.errorCode == 0 && fetch(stored.baseOffset), stored);
        }
    }

    private ProduceResponse.PartitionProduceResponse produce(InitProducerIdResponse producer, int sequence) {
        try (BatchBuilder builder = new BatchBuilder(UnpooledByteBufAllocator.DEFAULT)) {
            ByteBuf batch = builder.producer(producer.producerId, producer.producerEpoch, sequence)
                    .append(System.currentTimeMillis(), null, new byte[100 * (1 + sequence)])
                    .build();
            var partition = new ProduceRequest.PartitionProduceData().records(new BufferRecords(batch));
            var topic = new ProduceRequest.TopicProduceData().name(TOPIC).partitionData(List.of(partition));
            var answer = (ProduceResponse) call(
                    new ProduceRequest().acks((short) -1).timeoutMs(TIMEOUT_MS).topicData(List.of(topic)), 11);
            batch.release();
            return answer.responses.getFirst().partitionResponses.getFirst();
        }
    }

    private boolean fetch(long offset) {
        var partition = new FetchRequest.FetchPartition().fetchOffset(offset).partitionMaxBytes(1 << 20);
        var topic = new FetchRequest.FetchTopic().topic(TOPIC).partitions(List.of(partition));
        var answer = (FetchResponse)
                call(new FetchRequest().maxWaitMs(1).minBytes(1).sessionEpoch(0).topics(List.of(topic)), 12);
        return answer.errorCode == 0 && answer.responses.getFirst().partitions.getFirst().errorCode == 0;
    }

    private void joinAndCommit() {
        var join = new JoinGroupRequest()
                .groupId(GROUP)
                .sessionTimeoutMs(TIMEOUT_MS)
                .rebalanceTimeoutMs(TIMEOUT_MS)
                .protocolType("training")
                .protocols(List.of(new JoinGroupRequest.JoinGroupRequestProtocol().name("any")));
        var sync = new SyncGroupRequest().groupId(GROUP);
        retry("join", () -> {
            call(new FindCoordinatorRequest().coordinatorKeys(List.of(GROUP)), 4);
            var joined = (JoinGroupResponse) call(join, 7);
            join.memberId = joined.memberId;
            sync.generationId = joined.generationId;
            return joined.errorCode == 0;
        });
        call(sync.memberId(join.memberId), 4);
        var topic = new OffsetCommitRequest.OffsetCommitRequestTopic()
                .name(TOPIC)
                .partitions(List.of(new OffsetCommitRequest.OffsetCommitRequestPartition()));
        call(
                new OffsetCommitRequest()
                        .groupId(GROUP)
                        .memberId(join.memberId)
                        .generationIdOrMemberEpoch(sync.generationId)
                        .topics(List.of(topic)),
                8);
        call(
                new OffsetFetchRequest()
                        .groups(List.of(new OffsetFetchRequest.OffsetFetchRequestGroup()
                                .groupId(GROUP)
                                .topics(null))),
                8);
        call(new LeaveGroupRequest().groupId(GROUP).memberId(join.memberId), 2);
    }

    private Response call(Request request, int versionNumber) {
        ApiKey api = request.apiKey();
        short version = (short) versionNumber;
        ByteBuf frame = Unpooled.buffer().writeInt(0);
        Messages.write(
                new RequestHeader().requestApiKey(api.id()).requestApiVersion(version),
                api.requestHeaderVersion(version),
                frame);
        Messages.write(request, version, frame);
        frame.setInt(0, frame.readableBytes() - Integer.BYTES);
        try {
            frame.readBytes(socket.getOutputStream(), frame.readableBytes());
            DataInputStream in = new DataInputStream(socket.getInputStream());
            ByteBuf answer = Unpooled.wrappedBuffer(in.readNBytes(in.readInt()));
            ResponseHeader.read(answer, api.responseHeaderVersion(version));
            return api.readResponse(answer, version);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void retry(String what, BooleanSupplier attempt) {
        for (int waitedMs = 0; !attempt.getAsBoolean(); waitedMs += RETRY_PAUSE_MS) {
            require(waitedMs < TIMEOUT_MS, "no success to " + what);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_PAUSE_MS));
        }
    }

    private static void require(boolean wentWell, Object answer) {
        if (!wentWell) {
            throw new IllegalStateException("The training broker's answer: " + answer);
        }
    }
}
