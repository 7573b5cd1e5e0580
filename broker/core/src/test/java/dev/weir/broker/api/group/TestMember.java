package dev.weir.broker.api.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Messages;
import dev.weir.protocol.message.ConsumerProtocolSubscription;
import dev.weir.protocol.message.HeartbeatRequest;
import dev.weir.protocol.message.HeartbeatResponse;
import dev.weir.protocol.message.JoinGroupRequest;
import dev.weir.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.LeaveGroupRequest;
import dev.weir.protocol.message.LeaveGroupResponse;
import dev.weir.protocol.message.SyncGroupRequest;
import dev.weir.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import dev.weir.protocol.message.SyncGroupResponse;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.Stream;

/** A group member that a test steers one request at a time. It remembers its id and generation as a client would. */
final class TestMember {
    static final int SESSION_MS = 10_000;
    static final int REBALANCE_MS = 30_000;

    private final CoordinatorFixture broker;
    private final String groupId;
    final JoinGroupRequest join;
    short joinVersion = JoinGroupRequest.HIGHEST_VERSION;
    String id = "";
    int generation = -1;
    private String protocol = "";

    TestMember(CoordinatorFixture broker, String groupId) {
        this.broker = broker;
        this.groupId = groupId;
        this.join = new JoinGroupRequest()
                .groupId(groupId)
                .sessionTimeoutMs(SESSION_MS)
                .rebalanceTimeoutMs(REBALANCE_MS)
                .protocolType("consumer");
        speaks("range");
    }

    static byte[] subscription(String... topics) {
        short version = ConsumerProtocolSubscription.HIGHEST_VERSION;
        ByteBuf bytes = Unpooled.buffer().writeShort(version);
        Messages.write(new ConsumerProtocolSubscription().topics(List.of(topics)), version, bytes);
        return ByteBufUtil.getBytes(bytes);
    }

    TestMember instance(String instanceId) {
        join.groupInstanceId = instanceId;
        return this;
    }

    TestMember speaks(String... protocols) {
        join.protocols = Stream.of(protocols)
                .map(name -> new JoinGroupRequestProtocol().name(name).metadata(subscription("orders")))
                .toList();
        return this;
    }

    TestMember withMetadata(byte[] metadata) {
        join.protocols.forEach(protocol -> protocol.metadata(metadata));
        return this;
    }

    /** One JoinGroup, whatever comes of it. */
    Future<JoinGroupResponse> sendJoin() {
        return broker.<JoinGroupResponse>send(join.memberId(id), joinVersion).onSuccess(response -> {
            id = response.memberId;
            if (response.errorCode == 0) {
                generation = response.generationId;
                protocol = response.protocolName;
            }
        });
    }

    /** Gets an id first if it is told to, and returns once the coordinator has the JoinGroup that counts. */
    Future<JoinGroupResponse> join() {
        Future<JoinGroupResponse> answer = sendJoin()
                .compose(first -> first.errorCode == ErrorCode.MEMBER_ID_REQUIRED.code()
                        ? sendJoin()
                        : Future.succeededFuture(first));
        broker.settle();
        return answer;
    }

    /** A leader gives each member its own id as its assignment. */
    Future<SyncGroupResponse> sync(TestMember... assigned) {
        SyncGroupRequest request = syncRequest();
        for (TestMember member : assigned) {
            request.assignments.add(
                    new SyncGroupRequestAssignment().memberId(member.id).assignment(member.id.getBytes(UTF_8)));
        }
        Future<SyncGroupResponse> answer = broker.send(request);
        broker.settle();
        return answer;
    }

    SyncGroupRequest syncRequest() {
        return new SyncGroupRequest()
                .protocolType(join.protocolType)
                .protocolName(protocol)
                .groupId(groupId)
                .memberId(id)
                .groupInstanceId(join.groupInstanceId)
                .generationId(generation);
    }

    ErrorCode heartbeat() {
        HeartbeatResponse response = broker.ask(new HeartbeatRequest()
                .groupId(groupId)
                .memberId(id)
                .groupInstanceId(join.groupInstanceId)
                .generationId(generation));
        return ErrorCode.forCode(response.errorCode);
    }

    /** Lets time pass while this member stays alive. */
    void heartbeatFor(long millis) {
        for (long leftMs = millis; leftMs > 0; leftMs -= 1_000) {
            broker.runFor(Math.min(leftMs, 1_000));
            heartbeat();
        }
    }

    ErrorCode leave() {
        LeaveGroupResponse response =
                broker.ask(new LeaveGroupRequest().groupId(groupId).memberId(id), 2);
        return ErrorCode.forCode(response.errorCode);
    }

    ErrorCode commit(String topic, int partition, long offset) {
        return broker.commit(CoordinatorFixture.commitRequest(groupId, topic, partition, offset)
                .memberId(id)
                .groupInstanceId(join.groupInstanceId)
                .generationIdOrMemberEpoch(generation));
    }
}
