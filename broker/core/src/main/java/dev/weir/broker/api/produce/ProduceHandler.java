package dev.weir.broker.api.produce;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.PartitionFinder;
import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.network.BadRequestException;
import dev.weir.broker.network.Caller;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.runtime.Backpressure;
import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.broker.runtime.Platform;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.ProduceRequest;
import dev.weir.protocol.message.ProduceRequest.PartitionProduceData;
import dev.weir.protocol.message.ProduceRequest.TopicProduceData;
import dev.weir.protocol.message.ProduceResponse;
import dev.weir.protocol.message.ProduceResponse.BatchIndexAndErrorMessage;
import dev.weir.protocol.message.ProduceResponse.PartitionProduceResponse;
import dev.weir.protocol.message.ProduceResponse.TopicProduceResponse;
import dev.weir.protocol.record.BatchValidator;
import dev.weir.protocol.record.InvalidRecordsException;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Produce. Its requests are pipelined: each partition gets a connection's batches in the order sent. */
public final class ProduceHandler implements ApiHandler<ProduceRequest>, MetricSource {
    private static final Metric ERRORS =
            Metric.counter("weir_produce_errors_total", "Batches that were answered with an error.", "error");
    private static final long MAX_IN_TRANSIT_BYTES = 16 << 20;

    /** How far one request may grow when its topics store a looser compression than it was sent in. */
    private static final long MAX_GROWTH_BYTES = 32 << 20;

    private final Platform platform;
    private final PartitionFinder finder;
    private final LogStore logs;
    private final Clock clock;
    private final List<Timeouts> timeoutsByLoop;
    private final MemoryBudget inTransit = new MemoryBudget(MAX_IN_TRANSIT_BYTES);
    private final Map<ErrorCode, Long> errors = new ConcurrentHashMap<>();

    public ProduceHandler(Platform platform, PartitionFinder finder, LogStore logs) {
        this.platform = platform;
        this.finder = finder;
        this.logs = logs;
        this.clock = platform.clock();
        this.timeoutsByLoop = platform.loops().stream().map(Timeouts::new).toList();
    }

    @Override
    public Backpressure admission(Backpressure common) {
        return common.and(logs.memory()).and(inTransit);
    }

    @Override
    public Future<@Nullable ProduceResponse> handle(ProduceRequest request, Caller caller) {
        Acks acks = Acks.of(request.acks);
        ProduceOperation operation = new ProduceOperation(caller.loop(), acks == null ? Acks.ALL : acks);
        ProduceResponse response = new ProduceResponse();
        long nowMs = clock.wallMillis();
        long grownBytes = 0;
        for (TopicProduceData topic : request.topicData) {
            TopicProduceResponse answers =
                    new TopicProduceResponse().name(topic.name).topicId(topic.topicId);
            response.responses.add(answers);
            for (PartitionProduceData data : topic.partitionData) {
                PartitionProduceResponse answer =
                        new PartitionProduceResponse().index(data.index).baseOffset(-1);
                answers.partitionResponses.add(answer);
                try {
                    Partition partition = find(topic, data.index);
                    ByteBuf sent = data.records instanceof BufferRecords(ByteBuf bytes) ? bytes : Unpooled.EMPTY_BUFFER;
                    BatchValidator.checkFraming(sent, caller.version());
                    checkAllowed(request, partition, sent);
                    checkGrowth(grownBytes);
                    TopicConfig config = partition.config();
                    ByteBuf batch = BatchIntake.accept(sent, config, nowMs);
                    grownBytes += batch.readableBytes() - sent.readableBytes();
                    operation.add(new PartitionAppend(operation, partition, batch, config.logAppendTime(), answer));
                } catch (ApiException e) {
                    refuse(answer, e);
                }
            }
        }
        Future<Void> appended = start(operation);
        // With acks=0 a time-out could only close the connection, and drop the requests behind this one.
        if (acks != Acks.NONE) {
            timeoutsByLoop.get(caller.loop().index()).add(operation, request.timeoutMs);
        }
        return appended.map(_ -> conclude(response, operation.acks(), caller));
    }

    @Override
    public Future<?> collect(MetricSink sink) {
        errors.forEach((error, count) -> sink.value(ERRORS, count.doubleValue(), error.name()));
        return Future.succeededFuture();
    }

    /** A socket's read is no task of its loop, so an append that broke off halfway would only cost the connection. */
    private Future<Void> start(ProduceOperation operation) {
        try {
            return operation.start(inTransit);
        } catch (RuntimeException | Error e) {
            platform.halt("An append failed", e);
            throw e;
        }
    }

    private static void checkGrowth(long grownBytes) {
        if (grownBytes > MAX_GROWTH_BYTES) {
            // An error on which producers send the batch again.
            throw new ApiException(
                    ErrorCode.REQUEST_TIMED_OUT,
                    "The batches before this one grew by over " + MAX_GROWTH_BYTES
                            + " bytes in their topics' compression");
        }
    }

    private Partition find(TopicProduceData topic, int index) {
        Partition partition = finder.find(topic.name, topic.topicId, index);
        if (partition == null) {
            throw new ApiException(finder.whyMissing(topic.name, topic.topicId, index));
        }
        return partition;
    }

    private void checkAllowed(ProduceRequest request, Partition partition, ByteBuf batch) {
        if (Acks.of(request.acks) == null) {
            throw new ApiException(ErrorCode.INVALID_REQUIRED_ACKS, "acks must be 0, 1 or -1, not " + request.acks);
        }
        if (TopicState.isInternal(partition.id().topic())) {
            throw new ApiException(ErrorCode.INVALID_TOPIC_EXCEPTION, "Only brokers write to an internal topic");
        }
        if (RecordBatch.isTransactional(batch, batch.readerIndex())) {
            throw new ApiException(
                    request.transactionalId == null
                            ? ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED
                            : ErrorCode.INVALID_TXN_STATE,
                    "Weir does not have transactions");
        }
        if (logs.nearlyFull()) {
            throw new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, "The broker's disk is nearly full");
        }
    }

    private static void refuse(PartitionProduceResponse answer, ApiException refusal) {
        answer.errorCode(refusal.errorCode().code()).errorMessage(refusal.getMessage());
        if (refusal instanceof InvalidRecordsException invalid) {
            invalid.offenders()
                    .forEach(offender -> answer.recordErrors.add(new BatchIndexAndErrorMessage()
                            .batchIndex(offender.index())
                            .batchIndexErrorMessage(offender.reason())));
        }
    }

    private @Nullable ProduceResponse conclude(ProduceResponse response, Acks acks, Caller caller) {
        for (TopicProduceResponse topic : response.responses) {
            for (PartitionProduceResponse answer : topic.partitionResponses) {
                if (answer.errorCode == ErrorCode.NONE.code()) {
                    continue;
                }
                ErrorCode error = ErrorCode.forCode(answer.errorCode);
                errors.merge(error, 1L, Long::sum);
                if (acks == Acks.NONE) {
                    // Closing is the only way to make this producer look at the metadata again.
                    throw new BadRequestException("a batch that it sent with acks=0 failed with " + error);
                }
                nameLeader(error, topic, answer, response, caller);
            }
        }
        return acks == Acks.NONE ? null : response;
    }

    private void nameLeader(
            ErrorCode error,
            TopicProduceResponse topic,
            PartitionProduceResponse answer,
            ProduceResponse response,
            Caller caller) {
        PartitionFinder.Leader leader =
                finder.leaderAfter(error, topic.name, topic.topicId, answer.index, caller.listener());
        if (leader == null) {
            return;
        }
        answer.currentLeader.leaderId(leader.id()).leaderEpoch(leader.epoch());
        if (response.nodeEndpoints.stream().noneMatch(node -> node.nodeId == leader.id())) {
            response.nodeEndpoints.add(new ProduceResponse.NodeEndpoint()
                    .nodeId(leader.id())
                    .host(leader.endpoint().host())
                    .port(leader.endpoint().port())
                    .rack(leader.rack()));
        }
    }
}
