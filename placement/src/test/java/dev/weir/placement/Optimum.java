package dev.weir.placement;

import dev.weir.placement.Broker.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The most even replica counts that the rack rule allows, and the fewest copies that reach any such counts. It shares
 * nothing with the planner: it is a textbook minimum-cost flow, from partitions through racks to open brokers.
 */
record Optimum(long sumOfSquares, long copies) {
    private static final long SQUARE_COST = 100_000;
    private static final long RACK_COST = SQUARE_COST * SQUARE_COST;
    private static final int SOURCE = 0;
    private static final int SINK = 1;

    private static final class Edge {
        final int from;
        final int to;
        final long cost;
        int capacity;

        Edge(int from, int to, long cost, int capacity) {
            this.from = from;
            this.to = to;
            this.cost = cost;
            this.capacity = capacity;
        }
    }

    static Optimum of(List<Broker> brokers, List<Partition> partitions) {
        List<Broker> open =
                brokers.stream().filter(b -> b.state() == State.OPEN).toList();
        Map<String, List<Broker>> racks = open.stream().collect(Collectors.groupingBy(Clusters::rackOf));
        List<Edge> edges = new ArrayList<>();
        int nodes = 2 + open.size();
        int replicas = 0;
        for (Partition partition : partitions) {
            int partitionNode = nodes++;
            replicas += partition.replicas().size();
            connect(edges, SOURCE, partitionNode, 0, partition.replicas().size());
            for (List<Broker> rack : racks.values()) {
                int rackNode = nodes++;
                for (int i = 0; i < rack.size(); i++) {
                    connect(edges, partitionNode, rackNode, i * RACK_COST, 1);
                    int copy = partition.replicas().contains(rack.get(i).id()) ? 0 : 1;
                    connect(edges, rackNode, 2 + open.indexOf(rack.get(i)), copy, 1);
                }
            }
        }
        for (int broker = 0; broker < open.size(); broker++) {
            for (int count = 0; count < partitions.size(); count++) {
                connect(edges, 2 + broker, SINK, (2L * count + 1) * SQUARE_COST, 1);
            }
        }
        long cost = 0;
        for (int i = 0; i < replicas; i++) {
            cost += sendOne(edges, nodes);
        }
        return new Optimum(cost % RACK_COST / SQUARE_COST, cost % SQUARE_COST);
    }

    private static void connect(List<Edge> edges, int from, int to, long cost, int capacity) {
        edges.add(new Edge(from, to, cost, capacity));
        edges.add(new Edge(to, from, -cost, 0));
    }

    private static long sendOne(List<Edge> edges, int nodes) {
        long[] distance = new long[nodes];
        int[] via = new int[nodes];
        Arrays.fill(distance, 1, nodes, Long.MAX_VALUE);
        boolean shortened = true;
        while (shortened) {
            shortened = false;
            for (int i = 0; i < edges.size(); i++) {
                Edge edge = edges.get(i);
                if (edge.capacity > 0
                        && distance[edge.from] != Long.MAX_VALUE
                        && distance[edge.from] + edge.cost < distance[edge.to]) {
                    distance[edge.to] = distance[edge.from] + edge.cost;
                    via[edge.to] = i;
                    shortened = true;
                }
            }
        }
        for (int node = SINK; node != SOURCE; node = edges.get(via[node]).from) {
            edges.get(via[node]).capacity--;
            edges.get(via[node] ^ 1).capacity++;
        }
        return distance[SINK];
    }
}
