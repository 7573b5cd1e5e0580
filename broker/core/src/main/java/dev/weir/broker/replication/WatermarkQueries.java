package dev.weir.broker.replication;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.peer.PeerLink;
import dev.weir.broker.peer.PeerTransport;
import dev.weir.broker.peer.PeerTransport.Service;
import dev.weir.broker.replication.message.Watermarks;
import dev.weir.broker.replication.message.Watermarks.Watermark;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.protocol.TopicPartition;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gathers high watermarks from whichever brokers lead, and answers others that do. Safe on any thread. */
final class WatermarkQueries {
    private static final long PATIENCE_MS = 1000;

    private final Platform platform;
    private final Cluster cluster;
    private final PeerTransport transport;
    private final Replicas replicas;

    WatermarkQueries(Platform platform, Cluster cluster, PeerTransport transport, Replicas replicas) {
        this.platform = platform;
        this.cluster = cluster;
        this.transport = transport;
        this.replicas = replicas;
    }

    Future<Map<TopicPartition, Long>> ask(Collection<TopicPartition> partitions) {
        ClusterView view = cluster.view();
        Map<Integer, List<Watermark>> byLeader = new TreeMap<>();
        for (TopicPartition partition : partitions) {
            TopicState topic = view.topic(partition.topic());
            PartitionState state = topic == null ? null : topic.partition(partition.partition());
            if (state != null) {
                byLeader.computeIfAbsent(state.leader(), leader -> new ArrayList<>())
                        .add(new Watermark().topic(partition.topic()).partition(partition.partition()));
            }
        }
        List<Future<List<Watermark>>> answers = new ArrayList<>();
        byLeader.forEach((leaderId, questions) -> {
            BrokerInfo leader = view.broker(leaderId);
            if (leaderId == cluster.self().id()) {
                answers.add(lookUp(questions));
            } else if (leader != null) {
                Loop loop = platform.loops().getFirst();
                answers.add(loop.call(() -> askRemote(leader, loop, questions)));
            }
        });
        return joined(answers).map(found -> {
            Map<TopicPartition, Long> offsets = new HashMap<>();
            found.forEach(mark -> offsets.put(new TopicPartition(mark.topic, mark.partition), mark.offset));
            return offsets;
        });
    }

    void answer(PeerLink link, Watermarks question) {
        link.loop()
                .receive(lookUp(question.partitions))
                .onSuccess(found -> link.send(Wire.WATERMARKS, new Watermarks().partitions(found)));
    }

    private Future<List<Watermark>> lookUp(List<Watermark> questions) {
        Map<Loop, Map<Partition, Watermark>> byLoop = new LinkedHashMap<>();
        for (Watermark question : questions) {
            Partition partition = replicas.find(question.topic, question.partition);
            if (partition != null) {
                byLoop.computeIfAbsent(partition.loop(), loop -> new LinkedHashMap<>())
                        .put(partition, question);
            }
        }
        List<Future<List<Watermark>>> answers = new ArrayList<>();
        byLoop.forEach((loop, asked) -> answers.add(loop.call(() -> Future.succeededFuture(read(asked)))));
        return joined(answers);
    }

    private static List<Watermark> read(Map<Partition, Watermark> asked) {
        List<Watermark> found = new ArrayList<>();
        asked.forEach((partition, question) -> {
            if (partition.isLeader() && partition.watermarkIsCurrent()) {
                found.add(question.offset(partition.highWatermark()));
            }
        });
        return found;
    }

    /** Questions are as rare as scrapes, so each has a link of its own. */
    private Future<List<Watermark>> askRemote(BrokerInfo leader, Loop loop, List<Watermark> questions) {
        Promise<List<Watermark>> answer = Promise.promise();
        Loop.Timer timeout = loop.schedule(PATIENCE_MS, () -> answer.tryComplete(List.of()));
        transport
                .connect(leader, Service.REPLICATION, loop, 0, link -> new Asker(link, answer))
                .onFailure(cause -> answer.tryComplete(List.of()))
                .onSuccess(link -> {
                    link.send(Wire.WATERMARKS, new Watermarks().partitions(questions));
                    answer.future().onComplete(_ -> link.close());
                });
        return answer.future().andThen(_ -> timeout.cancel());
    }

    private static Future<List<Watermark>> joined(List<Future<List<Watermark>>> answers) {
        return Future.all(answers)
                .map(_ -> answers.stream()
                        .flatMap(answer -> answer.result().stream())
                        .toList());
    }

    private record Asker(PeerLink link, Promise<List<Watermark>> answer) implements PeerLink.Listener {
        @Override
        public void onMessage(int type, ByteBuf body) {
            if (type == Wire.WATERMARKS) {
                answer.tryComplete(Watermarks.read(body, link.version()).partitions);
            }
        }

        @Override
        public void onClosed() {
            answer.tryComplete(List.of());
        }
    }
}
