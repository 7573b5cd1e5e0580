package dev.weir.broker.api.admin;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.network.Caller;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.replication.Replicas;
import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.message.DescribeLogDirsRequest;
import dev.weir.protocol.message.DescribeLogDirsRequest.DescribableLogDirTopic;
import dev.weir.protocol.message.DescribeLogDirsResponse;
import dev.weir.protocol.message.DescribeLogDirsResponse.DescribeLogDirsPartition;
import dev.weir.protocol.message.DescribeLogDirsResponse.DescribeLogDirsResult;
import dev.weir.protocol.message.DescribeLogDirsResponse.DescribeLogDirsTopic;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reports the size of each replica in this broker's one data folder. */
final class DescribeLogDirsHandler implements ApiHandler<DescribeLogDirsRequest> {
    private record Size(String topic, int partition, long bytes) {}

    private final Cluster cluster;
    private final Replicas replicas;
    private final String dataFolder;
    private final Supplier<LogStore.Space> space;

    DescribeLogDirsHandler(Cluster cluster, Replicas replicas, Path dataFolder, Supplier<LogStore.Space> space) {
        this.cluster = cluster;
        this.replicas = replicas;
        this.dataFolder = dataFolder.toAbsolutePath().normalize().toString();
        this.space = space;
    }

    @Override
    public Future<DescribeLogDirsResponse> handle(DescribeLogDirsRequest request, Caller caller) {
        // Read first, so that an answer which shows the cordon also lists all that was placed here before it.
        boolean cordoned = BrokerRecord.isCordon(
                cluster.view().dynamicConfig(cluster.self().id()));
        Map<Loop, List<Partition>> byLoop =
                select(request.topics).stream().collect(groupingBy(Partition::loop, LinkedHashMap::new, toList()));
        List<Future<List<Size>>> sizes = new ArrayList<>();
        byLoop.forEach((loop, owned) -> sizes.add(loop.call(() -> Future.succeededFuture(measure(owned)))));
        return Future.all(sizes).map(all -> respond(all.list(), cordoned));
    }

    private Collection<Partition> select(@Nullable List<DescribableLogDirTopic> asked) {
        if (asked == null) {
            return replicas.all();
        }
        Set<Partition> selected = new LinkedHashSet<>();
        for (DescribableLogDirTopic topic : asked) {
            for (int index : topic.partitions) {
                Partition partition = replicas.find(topic.topic, index);
                if (partition != null) {
                    selected.add(partition);
                }
            }
        }
        return selected;
    }

    private static List<Size> measure(List<Partition> partitions) {
        return partitions.stream()
                .map(partition -> new Size(
                        partition.id().topic(),
                        partition.id().partition(),
                        partition.log().sizeInBytes()))
                .toList();
    }

    private DescribeLogDirsResponse respond(List<List<Size>> sizesByLoop, boolean cordoned) {
        Map<String, DescribeLogDirsTopic> topics = new TreeMap<>();
        sizesByLoop.stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparingInt(Size::partition))
                .forEach(size -> topics.computeIfAbsent(size.topic(), name -> new DescribeLogDirsTopic().name(name))
                        .partitions
                        .add(new DescribeLogDirsPartition()
                                .partitionIndex(size.partition())
                                .partitionSize(size.bytes())));
        LogStore.Space disk = space.get();
        return new DescribeLogDirsResponse()
                .results(List.of(new DescribeLogDirsResult()
                        .logDir(dataFolder)
                        .isCordoned(cordoned)
                        .topics(List.copyOf(topics.values()))
                        .totalBytes(disk.totalBytes())
                        .usableBytes(disk.usableBytes())));
    }
}
