package dev.weir.broker.api.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.api.fetch.FetchSessions.Scope;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Uuids;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class FetchSessionsTest {
    private final SimulatedPlatform platform = new SimulatedPlatform(1, 1);
    private final FetchSessions sessions = new FetchSessions(2, platform.clock(), platform.random());

    @Test
    void aSessionRemembersWhatWasAskedAndForgetsOnRequest() {
        int id = open(0, 1, 2).session().id();
        Scope next = sessions.resolve(id, 1, false, targets(3), List.of(key(1)));
        assertThat(next.targets()).isEqualTo(targets(0, 2, 3));
    }

    @Test
    void aRequestThatDoesNotContinueItsSessionIsRefused() {
        int id = open(0).session().id();
        assertRefused(id + 1, 1, false, ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
        assertRefused(id, 2, false, ErrorCode.INVALID_FETCH_SESSION_EPOCH);
        assertRefused(id, 1, true, ErrorCode.FETCH_SESSION_TOPIC_ID_ERROR);
        sessions.resolve(id, -1, false, List.of(), List.of());
        assertRefused(id, 1, false, ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
    }

    @Test
    void onlyPartitionsWithNewsAreAnsweredAndThoseServedGoLast() {
        Scope scope = open(0, 1, 2);
        FetchSession session = scope.session();
        assertThat(session.news(fetches(scope))).hasSize(3);

        List<PartitionFetch> again = fetches(scope);
        again.get(0).records = new BufferRecords(Unpooled.wrappedBuffer(new byte[1]));
        again.get(2).highWatermark = 6;
        assertThat(session.news(again)).containsExactly(again.get(0), again.get(2));
        assertThat(session.update(List.of(), List.of())).isEqualTo(targets(1, 2, 0));
    }

    @Test
    void aFullCacheEvictsOnlySessionsThatHaveGoneQuiet() {
        int quiet = open(0).session().id();
        int busy = open(0).session().id();
        assertThat(open(0).session()).isNull();

        platform.simulation().runFor(120_000);
        sessions.resolve(busy, 1, false, List.of(), List.of());
        assertThat(open(0).session()).isNotNull();
        assertRefused(quiet, 1, false, ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
        assertThat(sessions.resolve(busy, 2, false, List.of(), List.of()).session())
                .isNotNull();
    }

    @Test
    void noSessionKeepsANameThatIsTooLongForATopic() {
        List<FetchTarget> asked =
                List.of(new FetchTarget(new FetchTarget.Key("t".repeat(250), Uuids.ZERO, 0), 0, 100, -1, -1));
        assertThat(sessions.resolve(0, 0, false, asked, List.of())).isEqualTo(new Scope(asked, null));

        Scope added = sessions.resolve(open(0).session().id(), 1, false, asked, List.of());
        assertThat(added.targets()).hasSize(2);
        assertThat(added.session()).isNull();
        assertThat(sessions.size()).isZero();
    }

    @Test
    void keysWithTheSameHashAreOrdered() {
        List<FetchTarget.Key> colliding = List.of(
                new FetchTarget.Key("Aa", new UUID(1, 1), 0),
                new FetchTarget.Key("BB", new UUID(1, 1), 0),
                new FetchTarget.Key("BB", new UUID(2, 2), 0));
        assertThat(colliding)
                .extracting(FetchTarget.Key::hashCode)
                .containsOnly(colliding.getFirst().hashCode());
        assertThat(new TreeSet<>(colliding.reversed())).containsExactlyElementsOf(colliding);
    }

    private Scope open(int... partitions) {
        return sessions.resolve(0, 0, false, targets(partitions), List.of());
    }

    private void assertRefused(int id, int epoch, boolean usesTopicIds, ErrorCode expected) {
        assertThatThrownBy(() -> sessions.resolve(id, epoch, usesTopicIds, List.of(), List.of()))
                .extracting(ErrorCode::of)
                .isEqualTo(expected);
    }

    private static List<PartitionFetch> fetches(Scope scope) {
        List<PartitionFetch> fetches =
                scope.targets().stream().map(PartitionFetch::new).toList();
        fetches.forEach(fetch -> fetch.highWatermark = 5);
        return fetches;
    }

    private static List<FetchTarget> targets(int... partitions) {
        return Arrays.stream(partitions)
                .mapToObj(index -> new FetchTarget(key(index), 0, 100, -1, -1))
                .toList();
    }

    private static FetchTarget.Key key(int index) {
        return new FetchTarget.Key("t", Uuids.ZERO, index);
    }
}
