package dev.weir.broker.api.group;

import static dev.weir.broker.api.group.CoordinatorFixture.commitRequest;
import static dev.weir.protocol.ErrorCode.GROUP_ID_NOT_FOUND;
import static dev.weir.protocol.ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC;
import static dev.weir.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.weir.protocol.ErrorCode.INVALID_COMMIT_OFFSET_SIZE;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.NON_EMPTY_GROUP;
import static dev.weir.protocol.ErrorCode.OFFSET_METADATA_TOO_LARGE;
import static dev.weir.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.weir.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static dev.weir.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.weir.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.broker.api.group.CoordinatorFixture.Fetched;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.OffsetCommitRequest;
import dev.weir.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.weir.protocol.message.OffsetCommitResponse;
import dev.weir.protocol.message.OffsetFetchRequest;
import dev.weir.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import dev.weir.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import dev.weir.protocol.message.OffsetFetchResponse;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OffsetsTest {
    private static final long RETENTION_MS = 60_000;

    private final CoordinatorFixture broker =
            new CoordinatorFixture("offsets.retention.minutes", "1", "offsets.retention.check.interval.ms", "1000");
    private final TestMember member = broker.member("g");

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8, 9, 10})
    void whatOneVersionCommitsEveryVersionFetches(int commitVersion) {
        OffsetCommitRequest request = commitRequest("g", "orders", 1, 42);
        request.topics.getFirst().partitions.getFirst().committedLeaderEpoch(7).committedMetadata("note");
        assertThat(broker.commit(request, commitVersion)).isEqualTo(NONE);
        broker.restart();

        for (int version = 1; version <= OffsetFetchRequest.HIGHEST_VERSION; version++) {
            int epoch = commitVersion >= 6 && version >= 5 ? 7 : -1;
            assertThat(broker.fetch("g", "orders", version, 0, 1, 99))
                    .containsExactly(
                            new Fetched(-1, -1, "", NONE),
                            new Fetched(42, epoch, "note", NONE),
                            new Fetched(-1, -1, "", NONE));
        }
    }

    @Test
    void aPartitionThatIsAskedForRepeatedlyIsAnsweredOnceForItsGroup() {
        broker.commit("g", "orders", 0, 5);
        assertThat(broker.fetch("g", "orders", 7, new int[1000])).hasSize(1);

        OffsetFetchResponse response = broker.ask(
                new OffsetFetchRequest().groups(List.of(asking("g", 0, 0), asking("g", 0, 1), asking("h", 0))));
        assertThat(response.groups)
                .extracting(group -> group.topics.getFirst().partitions.stream()
                        .map(partition -> partition.partitionIndex)
                        .toList())
                .containsExactly(List.of(0), List.of(1), List.of(0));
    }

    private static OffsetFetchRequestGroup asking(String groupId, int... partitions) {
        return new OffsetFetchRequestGroup()
                .groupId(groupId)
                .topics(List.of(new OffsetFetchRequestTopics()
                        .topicId(ViewBuilder.topicId("orders"))
                        .partitionIndexes(partitions)));
    }

    @Test
    void severalGroupsAreFetchedWholeInOneRequest() {
        broker.commit("g", "orders", 0, 5);
        broker.commit("g", "refunds", 1, 6);
        broker.commit("h", "orders", 0, 7);

        OffsetFetchResponse response = broker.ask(new OffsetFetchRequest()
                .groups(Stream.of("g", "h", "unknown")
                        .map(id -> new OffsetFetchRequestGroup().groupId(id).topics(null))
                        .toList()));

        assertThat(response.groups)
                .extracting(group -> group.topics.stream()
                        .map(topic -> tuple(topic.topicId, topic.partitions.getFirst().committedOffset))
                        .toList())
                .containsExactly(
                        List.of(tuple(ViewBuilder.topicId("orders"), 5L), tuple(ViewBuilder.topicId("refunds"), 6L)),
                        List.of(tuple(ViewBuilder.topicId("orders"), 7L)),
                        List.of());
    }

    @Test
    void aBadPartitionIsRefusedAloneAndStoresNothing() {
        OffsetCommitRequest request = commitRequest("g", "orders", 0, 5);
        request.topics
                .getFirst()
                .partitions
                .add(new OffsetCommitRequestPartition().partitionIndex(1).committedMetadata("x".repeat(4097)));
        request.topics.getFirst().partitions.add(new OffsetCommitRequestPartition().partitionIndex(99));

        assertThat(broker.<OffsetCommitResponse>ask(request).topics.getFirst().partitions)
                .extracting(partition -> ErrorCode.forCode(partition.errorCode))
                .containsExactly(NONE, OFFSET_METADATA_TOO_LARGE, UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(broker.offsetsOf("g")).containsExactly(entry("orders-0", 5L));
        assertThat(broker.commit(commitRequest("g", "missing", 0, 1), 9)).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(broker.commit(commitRequest("g", "missing", 0, 1), 10)).isEqualTo(UNKNOWN_TOPIC_ID);
        assertThat(broker.fetch("g", "missing", 10, 0)).containsExactly(new Fetched(-1, -1, "", UNKNOWN_TOPIC_ID));
    }

    @Test
    void aCommitOfManyPartitionsSpansBatchesAndOneThatWouldSwellIsRefused() {
        int partitions = 20_000;
        broker.createTopic("wide", ViewBuilder.topicId("wide"), partitions);
        OffsetCommitRequest request = commitRequest("g", "wide", 0, 0);
        for (int index = 1; index < partitions; index++) {
            request.topics
                    .getFirst()
                    .partitions
                    .add(new OffsetCommitRequestPartition()
                            .partitionIndex(index)
                            .committedOffset(index));
        }

        assertThat(broker.commit(request)).isEqualTo(NONE);
        assertThat(broker.commit(request.groupId("g".repeat(30_000)))).isEqualTo(INVALID_COMMIT_OFFSET_SIZE);

        broker.restart();
        assertThat(broker.offsetsOf("g")).hasSize(partitions).containsEntry("wide-19999", 19_999L);
    }

    @Test
    void onlyCurrentMembersCommitToAGroupInUse() {
        OffsetCommitRequest stray = commitRequest("g", "orders", 0, 1).generationIdOrMemberEpoch(3);
        assertThat(broker.commit(stray, 8)).isEqualTo(ILLEGAL_GENERATION);
        assertThat(broker.commit(stray, 9)).isEqualTo(GROUP_ID_NOT_FOUND);

        broker.form(member);
        assertThat(broker.commit("g", "orders", 0, 2)).isEqualTo(UNKNOWN_MEMBER_ID);
        broker.member("g").join();
        assertThat(member.commit("orders", 0, 3))
                .as("before it gives its partitions up")
                .isEqualTo(NONE);
        member.join();
        assertThat(member.commit("orders", 0, 4)).isEqualTo(REBALANCE_IN_PROGRESS);

        assertThat(broker.offsetsOf("g")).containsExactly(entry("orders-0", 3L));
    }

    @Test
    void offsetsAreDeletedOnlyInTopicsThatNobodyReads() {
        broker.form(member);
        member.commit("orders", 0, 1);
        member.commit("refunds", 0, 2);

        assertThat(broker.deleteOffset("g", "orders", 0)).isEqualTo(GROUP_SUBSCRIBED_TO_TOPIC);
        assertThat(broker.deleteOffset("g", "refunds", 0)).isEqualTo(NONE);
        assertThat(broker.deleteOffset("g", "refunds", 99)).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(broker.deleteOffset("unknown", "refunds", 0)).isEqualTo(GROUP_ID_NOT_FOUND);

        broker.restart();
        assertThat(broker.offsetsOf("g")).containsOnlyKeys("orders-0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"connect", "consumer"})
    void membersWhoseMetadataIsOpaqueKeepEveryOffset(String protocolType) {
        member.join.protocolType = protocolType;
        broker.form(member.withMetadata(new byte[] {0, 1, 2}));
        member.commit("refunds", 0, 2);

        member.heartbeatFor(2 * RETENTION_MS);

        assertThat(broker.deleteOffset("g", "refunds", 0))
                .isEqualTo(protocolType.equals("connect") ? NON_EMPTY_GROUP : GROUP_SUBSCRIBED_TO_TOPIC);
        assertThat(broker.offsetsOf("g")).containsOnlyKeys("refunds-0");
        assertThat(broker.describe("g").members.getFirst().memberMetadata).containsExactly(0, 1, 2);
    }

    @Test
    void aDeletedGroupStaysDeleted() {
        broker.form(member);
        member.commit("orders", 0, 1);
        assertThat(broker.deleteGroup("g")).isEqualTo(NON_EMPTY_GROUP);
        member.leave();

        assertThat(broker.deleteGroup("g")).isEqualTo(NONE);

        assertThat(broker.deleteGroup("g")).isEqualTo(GROUP_ID_NOT_FOUND);
        broker.restart();
        assertThat(broker.offsetsOf("g")).isEmpty();
        assertThat(broker.stateOf("g")).isEqualTo("Dead");
    }

    @Test
    void aGroupInUseLosesOnlyOffsetsOfTopicsThatItNoLongerReads() {
        broker.form(member);
        member.commit("orders", 0, 1);
        member.commit("refunds", 0, 2);

        member.heartbeatFor(RETENTION_MS - 2_000);
        assertThat(broker.offsetsOf("g")).hasSize(2);
        member.heartbeatFor(4_000);

        assertThat(broker.offsetsOf("g")).containsOnlyKeys("orders-0");
    }

    @Test
    void retentionCountsFromTheLastMemberLeavingAcrossARestartAndThenEndsTheGroup() {
        broker.form(member);
        member.commit("orders", 0, 1);
        member.heartbeatFor(2 * RETENTION_MS);
        member.leave();
        broker.runFor(RETENTION_MS / 2);
        broker.restart();

        broker.runFor(RETENTION_MS / 2 - 2_000);
        assertThat(broker.offsetsOf("g")).hasSize(1);
        broker.runFor(4_000);

        assertThat(broker.offsetsOf("g")).isEmpty();
        assertThat(broker.stateOf("g")).isEqualTo("Dead");
    }

    @Test
    void anOffsetThatIsResetInALongEmptyGroupGetsTheWholeRetention() {
        broker.form(member);
        member.commit("orders", 0, 1);
        member.leave();
        broker.runFor(RETENTION_MS - 5_000);
        broker.commit("g", "orders", 1, 2);

        broker.runFor(10_000);

        assertThat(broker.offsetsOf("g")).containsOnlyKeys("orders-1");
    }

    @Test
    void anOldClientSetsItsOwnRetention() {
        broker.commit(commitRequest("g", "orders", 0, 1).retentionTimeMs(5_000), 4);
        broker.commit(commitRequest("g", "orders", 1, 2).retentionTimeMs(Long.MAX_VALUE), 4);
        broker.restart();

        broker.runFor(7_000);
        assertThat(broker.offsetsOf("g")).containsOnlyKeys("orders-1");
        broker.runFor(2 * RETENTION_MS);
        assertThat(broker.offsetsOf("g")).containsOnlyKeys("orders-1");
    }

    @Test
    void aDeletedTopicsOffsetsAreErasedAndNotJustHidden() {
        broker.commit("g", "orders", 0, 1);
        broker.commit("g", "refunds", 0, 2);

        broker.deleteTopic("orders");
        broker.restart();
        broker.createTopic("orders", ViewBuilder.topicId("orders"), 2);

        assertThat(broker.offsetsOf("g")).containsOnlyKeys("refunds-0");
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 3_600_000})
    void aTopicThatWasReCreatedWhileTheCoordinatorWasAwayStartsAfresh(long retentionTimeMs) {
        broker.commit(commitRequest("g", "orders", 0, 1).retentionTimeMs(retentionTimeMs), 4);
        broker.resign();
        broker.deleteTopic("orders");
        broker.createTopic("orders", new UUID(7, 7), 2);
        broker.lead();

        assertThat(broker.offsetsOf("g")).isEmpty();
        broker.runFor(2_000);
        assertThat(broker.stateOf("g")).isEqualTo("Dead");
    }

    @Test
    void aCoordinatorThatIsCutOffFromTheStoreErasesNothingForATopicThatItDoesNotKnow() {
        broker.commit("g", "orders", 0, 1);
        broker.resign();
        broker.deleteTopic("orders");
        broker.cluster.holdsLease = false;
        broker.lead();

        broker.runFor(5_000);
        broker.createTopic("orders", ViewBuilder.topicId("orders"), 2);

        assertThat(broker.offsetsOf("g")).containsOnlyKeys("orders-0");
    }
}
