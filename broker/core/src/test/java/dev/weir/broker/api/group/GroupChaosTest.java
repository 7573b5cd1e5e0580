package dev.weir.broker.api.group;

import static dev.weir.broker.api.group.CoordinatorFixture.commitRequest;
import static dev.weir.broker.api.group.CoordinatorFixture.errorOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DeleteGroupsRequest;
import dev.weir.protocol.message.OffsetCommitResponse;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Members that act at random, on a coordinator that stalls, resigns and loses power. */
class GroupChaosTest {
    private static final int STEPS = 300;

    private final CoordinatorFixture broker =
            new CoordinatorFixture("group.initial.rebalance.delay.ms", "50", "group.max.size", "4");
    private final List<TestMember> members = new ArrayList<>();
    private final List<Future<?>> requests = new ArrayList<>();
    private long lastSent;
    private long lastAcknowledged = -1;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 20));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyRequestIsAnsweredNoCommitIsLostAndTheGroupRecovers(int seed) {
        RandomGenerator random = new SplittableRandom(seed);
        for (int i = 0; i < 6; i++) {
            // The static members come in pairs that fence each other.
            members.add(i < 4 ? broker.member("g").instance("instance-" + i / 2) : broker.member("g"));
        }

        for (int step = 0; step < STEPS; step++) {
            act(members.get(random.nextInt(members.size())), random);
            if (random.nextInt(12) == 0) {
                disturb(random);
            }
        }

        broker.heal();
        broker.runFor(2 * TestMember.REBALANCE_MS + 2 * TestMember.SESSION_MS);
        assertThat(requests).allMatch(Future::succeeded);
        assertThat(broker.stateOf("g")).isIn("Empty", "Dead");
        assertThat(broker.offsetsOf("offsets").get("orders-0")).isBetween(lastAcknowledged, lastSent);
        broker.form(broker.member("g"), broker.member("g"));
    }

    private void act(TestMember member, RandomGenerator random) {
        switch (random.nextInt(10)) {
            case 0, 1, 2, 3 -> join(member, random);
            case 4, 5 -> {
                String id = member.id;
                requests.add(member.sync(members.toArray(TestMember[]::new)).map(answer -> {
                    assertThat(answer.errorCode).isNotNegative();
                    // A dynamic member gets its own assignment or none. A static one may inherit its predecessor's.
                    if (member.join.groupInstanceId == null) {
                        assertThat(new String(answer.assignment, UTF_8)).isIn("", id);
                    }
                    return answer;
                }));
            }
            case 6 ->
                assertThat(random.nextInt(4) == 0 ? member.leave() : member.heartbeat())
                        .isNotEqualTo(ErrorCode.UNKNOWN_SERVER_ERROR);
            case 7 -> broker.runFor(random.nextInt(4_000));
            default -> {
                long offset = ++lastSent;
                requests.add(broker.<OffsetCommitResponse>send(commitRequest("offsets", "orders", 0, offset))
                        .onSuccess(answer -> {
                            if (errorOf(answer) == ErrorCode.NONE) {
                                lastAcknowledged = offset;
                            }
                        }));
            }
        }
    }

    private void join(TestMember member, RandomGenerator random) {
        if (random.nextInt(5) == 0) {
            member.id = "";
            member.speaks(random.nextBoolean() ? new String[] {"range", "sticky"} : new String[] {"sticky", "range"});
        }
        requests.add(member.join().map(answer -> {
            assertThat(answer.errorCode).isNotNegative();
            if (answer.errorCode == ErrorCode.UNKNOWN_MEMBER_ID.code()) {
                member.id = "";
            }
            return answer;
        }));
    }

    private void disturb(RandomGenerator random) {
        switch (random.nextInt(8)) {
            case 0 -> broker.holdWatermark();
            case 1 -> broker.fallBelowMinimumIsr();
            case 2 -> {
                broker.resign();
                broker.lead();
            }
            case 3 -> {
                requests.removeIf(request -> !request.isComplete());
                broker.restart();
                broker.heal();
                assertThat(broker.offsetsOf("offsets").getOrDefault("orders-0", -1L))
                        .isBetween(lastAcknowledged, lastSent);
            }
            case 4 -> requests.add(broker.send(new DeleteGroupsRequest().groupsNames(List.of("g"))));
            default -> broker.heal();
        }
    }
}
