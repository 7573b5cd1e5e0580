package dev.weir.client.consumer;

import static java.util.Objects.requireNonNull;

import dev.weir.client.internal.MemberCodec;
import dev.weir.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * One run of the cooperative sticky assignor. Members keep what they have, free partitions go to the least loaded, and
 * then the most loaded give some up. A partition that changes hands is given to nobody in this round: its owner lets go
 * and joins again, and the next round finds it free. Members are known by their place in the list.
 */
final class StickyShares {
    private static final int DISPUTED = -1;

    private record Claim(int member, int generation) {}

    private final List<MemberCodec.Subscription> members;
    private final Map<String, List<Integer>> subscribers;
    private final Map<String, Integer> partitionCounts;
    private final List<List<TopicPartition>> shares;
    private final Comparator<Integer> byLoad;
    private final Map<TopicPartition, Claim> claims = new HashMap<>();

    StickyShares(
            List<MemberCodec.Subscription> members,
            Map<String, List<Integer>> subscribers,
            Map<String, Integer> partitionCounts,
            List<List<TopicPartition>> shares) {
        this.members = members;
        this.subscribers = subscribers;
        this.partitionCounts = partitionCounts;
        this.shares = shares;
        this.byLoad = Comparator.<Integer>comparingInt(
                        member -> shares.get(member).size())
                .thenComparingInt(member -> member);
    }

    void fill() {
        for (int member = 0; member < members.size(); member++) {
            Claim claim = new Claim(member, members.get(member).generation());
            members.get(member).owned().forEach(partition -> claims.merge(partition, claim, StickyShares::later));
        }
        Map<String, List<TopicPartition>> free = new TreeMap<>();
        subscribers.keySet().forEach(topic -> free.put(topic, keepClaimed(topic)));
        // The topics with the least choice go first.
        subscribers.entrySet().stream()
                .sorted(Comparator.comparingInt(topic -> topic.getValue().size()))
                .forEach(topic -> deal(requireNonNull(free.get(topic.getKey())), topic.getValue()));
        boolean moved = true;
        while (moved) {
            moved = level();
        }
        for (int member = 0; member < members.size(); member++) {
            int holder = member;
            shares.get(member)
                    .removeIf(partition -> claims.containsKey(partition) && claims.get(partition).member != holder);
        }
    }

    private static Claim later(Claim one, Claim other) {
        if (one.generation == other.generation) {
            return new Claim(DISPUTED, one.generation);
        }
        return one.generation > other.generation ? one : other;
    }

    /** Returns the topic's other partitions. */
    private List<TopicPartition> keepClaimed(String topic) {
        List<TopicPartition> free = new ArrayList<>();
        for (int index = 0; index < partitionCounts.getOrDefault(topic, 0); index++) {
            var partition = new TopicPartition(topic, index);
            Claim claim = claims.get(partition);
            boolean kept = claim != null && claim.member != DISPUTED && wants(claim.member, partition);
            (kept ? shares.get(requireNonNull(claim).member) : free).add(partition);
        }
        return free;
    }

    private void deal(List<TopicPartition> partitions, List<Integer> takers) {
        if (partitions.isEmpty()) {
            return;
        }
        Queue<Integer> lightestFirst = new PriorityQueue<>(byLoad);
        lightestFirst.addAll(takers);
        for (TopicPartition partition : partitions) {
            int member = lightestFirst.remove();
            shares.get(member).add(partition);
            lightestFirst.add(member);
        }
    }

    /** Takes from the most loaded, and sets aside those who can give to nobody. Returns whether anything moved. */
    private boolean level() {
        NavigableSet<Integer> ranking = new TreeSet<>(byLoad);
        IntStream.range(0, members.size()).forEach(ranking::add);
        boolean moved = false;
        while (!ranking.isEmpty()) {
            int giver = requireNonNull(ranking.pollLast());
            if (giveOne(giver, ranking)) {
                moved = true;
                ranking.add(giver);
            }
        }
        return moved;
    }

    private boolean giveOne(int giver, NavigableSet<Integer> ranking) {
        List<TopicPartition> share = shares.get(giver);
        for (int taker : ranking) {
            if (shares.get(taker).size() + 1 >= share.size()) {
                break;
            }
            // From the end, where those are that the giver has only just been dealt.
            for (int i = share.size() - 1; i >= 0; i--) {
                if (wants(taker, share.get(i))) {
                    rerank(taker, share.remove(i), ranking);
                    return true;
                }
            }
        }
        return false;
    }

    private void rerank(int taker, TopicPartition gift, NavigableSet<Integer> ranking) {
        ranking.remove(taker);
        shares.get(taker).add(gift);
        ranking.add(taker);
    }

    private boolean wants(int member, TopicPartition partition) {
        return members.get(member).topics().contains(partition.topic());
    }
}
