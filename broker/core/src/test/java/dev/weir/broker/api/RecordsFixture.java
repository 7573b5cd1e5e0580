package dev.weir.broker.api;

import dev.weir.broker.api.fetch.FetchApis;
import dev.weir.broker.api.produce.ProduceHandler;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.message.ProduceRequest;
import dev.weir.protocol.message.ProduceRequest.PartitionProduceData;
import dev.weir.protocol.message.ProduceRequest.TopicProduceData;
import dev.weir.protocol.record.BatchBuilder;
import dev.weir.protocol.record.Compression;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A broker that serves Produce and Fetch for one topic. Neighbouring partitions belong to different loops. */
public final class RecordsFixture extends ScriptedBroker {
    public static final String TOPIC = "orders";
    public static final int ANSWER_MEMORY_BYTES = 1 << 20;

    public final MemoryBudget answerMemory = new MemoryBudget(ANSWER_MEMORY_BYTES);

    public RecordsFixture() {
        start();
    }

    @Override
    protected void register() {
        PartitionFinder finder = new PartitionFinder(cluster, replicas);
        client.registerPipelined(ApiKey.PRODUCE, ProduceRequest.class, new ProduceHandler(platform, finder, logs));
        FetchApis.register(client, platform, config, finder, answerMemory);
    }

    public Partition partition(int index) {
        return replicas.find(TOPIC, index);
    }

    /** The first partition on this loop. Requests arrive on loop 0. */
    public int partitionOn(int loop) {
        return partition(0).loop().index() == loop ? 0 : 1;
    }

    /** A request with acks=all and, for each mention of a partition, a batch of one record of zeros. */
    public ProduceRequest produce(int valueBytes, Compression compression, int... partitions) {
        ByteBuf built = new BatchBuilder(platform.allocator())
                .append(platform.wallMillis(), null, new byte[valueBytes])
                .build(compression, 1);
        BufferRecords batch = new BufferRecords(Unpooled.wrappedBuffer(ByteBufUtil.getBytes(built)));
        built.release();
        TopicProduceData topic = new TopicProduceData().topicId(ViewBuilder.topicId(TOPIC));
        for (int index : partitions) {
            topic.partitionData.add(new PartitionProduceData().index(index).records(batch));
        }
        ProduceRequest request = new ProduceRequest().acks((short) -1).timeoutMs(30_000);
        request.topicData.add(topic);
        return request;
    }

    /** One of the replicas' metrics, such as {@code weir_topic_bytes_in_total[orders]}. */
    public double metric(String series) {
        Map<String, Double> values = new HashMap<>();
        await(replicas.collect(new MetricSink() {
            @Override
            public void value(Metric metric, double value, String... labelValues) {
                values.put(metric.name() + List.of(labelValues), value);
            }

            @Override
            public void histogram(Metric metric, LatencyHistogram latencies, String... labelValues) {}
        }));
        return values.get(series);
    }
}
