package dev.weir.client.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.client.Address;
import dev.weir.placement.Plan;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.Uuids;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SurveyTest {
    private static final TopicPartition FIRST = new TopicPartition("topic", 0);

    @Test
    void refusesABadPlanByName() {
        Survey survey = survey(List.of(1), Map.of());
        Map<List<Integer>, String> reasons = Map.of(
                List.of(), "needs one or more different brokers",
                List.of(2, 2), "needs one or more different brokers",
                List.of(1, 9), "broker 9, which is down or does not exist",
                List.of(3), "broker 3, which is cordoned");

        reasons.forEach((target, reason) -> assertThatThrownBy(() -> survey.explicit(Map.of(FIRST, target)))
                .isInstanceOf(PlanException.class)
                .hasMessageContaining(reason));
        assertThatThrownBy(() -> survey.explicit(Map.of(new TopicPartition("topic", 1), List.of(1))))
                .hasMessage("There is no partition topic-1");
        assertThatThrownBy(() -> survey.replicationFactor(Map.of("topic", 3))).isInstanceOf(PlanException.class);
    }

    @Test
    void takesUpAMoveInProgressOnlyIfItHasTheSameTarget() {
        Survey survey = survey(List.of(2, 1), Map.of(FIRST, new Reassignment(List.of(2, 1), List.of(2), List.of(1))));

        Plan plan = survey.explicit(Map.of(FIRST, List.of(2)));

        assertThat(survey.progress(plan)).isEqualTo(new Progress(1, 0, 1, 30, 100));
        assertThatThrownBy(() -> survey.explicit(Map.of(FIRST, List.of(1))))
                .hasMessageContaining("already moving to [2]");
    }

    @Test
    void drainsABrokerThatIsDownOntoOneThatIsOpen() {
        assertThat(Survey.targets(survey(List.of(4, 1), Map.of()).drain(Set.of(4)))
                        .get(FIRST))
                .containsExactlyInAnyOrder(1, 2);
    }

    @Test
    void aThrottleLeavesOtherPartitionsEntriesAlone() {
        assertThat(Throttles.edit("0:1, 10:2,0:3", List.of(FIRST), partition -> List.of(4)))
                .isEqualTo("10:2,0:4");
        assertThat(Throttles.edit("*", List.of(FIRST), partition -> List.of())).isEqualTo("*");
    }

    /** Brokers 1 to 3 are up, and 3 is cordoned. */
    private static Survey survey(List<Integer> replicas, Map<TopicPartition, Reassignment> moving) {
        var brokers = Stream.of(1, 2, 3)
                .map(id -> new ClusterInfo.Node(id, new Address("host", id), null))
                .toList();
        var topic = new TopicInfo(
                "topic", Uuids.ZERO, false, List.of(new TopicInfo.Partition(FIRST, 1, replicas, List.of(1))));
        var folders = Map.of(
                1,
                List.of(new LogDir("/data", -1, -1, Map.of(FIRST, 100L))),
                2,
                List.of(new LogDir("/data", -1, -1, Map.of(FIRST, 30L))));
        return new Survey(new ClusterInfo("id", 1, brokers), List.of(topic), moving, folders, Set.of(3));
    }
}
