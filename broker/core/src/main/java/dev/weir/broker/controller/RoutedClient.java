package dev.weir.broker.controller;

import dev.weir.broker.controller.admin.AdminRequest;
import dev.weir.broker.controller.message.DamagedReplicas;
import dev.weir.broker.controller.message.DeletedReplicas;
import dev.weir.broker.controller.message.ForwardedRequest;
import dev.weir.broker.controller.message.IsrProposals;
import dev.weir.broker.controller.message.TopicWanted;
import dev.weir.broker.metadata.PlacedReplica;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Messages;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jboss.logging.Logger;

/** This broker's side of {@link ControllerClient}. Its state belongs to the control loop. */
final class RoutedClient implements ControllerClient {
    private static final Logger LOG = Logger.getLogger(RoutedClient.class);

    private static final long DEFAULT_ADMIN_TIMEOUT_MS = 25_000;
    private static final long MIN_ADMIN_TIMEOUT_MS = 1_000;
    private static final long MAX_ADMIN_TIMEOUT_MS = 120_000;
    private static final long CONFIRM_AGAIN_MS = 1_000;

    private final int brokerId;
    private final Loop loop;
    private final ControllerRoute route;
    private final ViewPublisher publisher;
    private final ProducerIds producerIds;
    private final Batcher<Proposed> proposals;
    private final Batcher<PlacedReplica> deletions;
    private final Set<PlacedReplica> unconfirmed = new HashSet<>();

    private record Proposed(IsrChange change, Promise<ErrorCode> result) {}

    RoutedClient(int brokerId, Loop loop, ControllerRoute route, ViewPublisher publisher, ProducerIds producerIds) {
        this.brokerId = brokerId;
        this.loop = loop;
        this.route = route;
        this.publisher = publisher;
        this.producerIds = producerIds;
        this.proposals = new Batcher<>(loop, this::propose);
        this.deletions = new Batcher<>(loop, this::confirm);
    }

    @Override
    public Future<Response> administer(Request request, short version) {
        AdminRequest admin = AdminRequest.of(request, version);
        ApiException tooLarge = admin.extent().refusal();
        if (tooLarge != null) {
            return Future.succeededFuture(admin.refuse(tooLarge));
        }
        long timeoutMs = admin.timeoutMs() <= 0
                ? DEFAULT_ADMIN_TIMEOUT_MS
                : Math.clamp(admin.timeoutMs(), MIN_ADMIN_TIMEOUT_MS, MAX_ADMIN_TIMEOUT_MS);
        ForwardedRequest forwarded = new ForwardedRequest()
                .apiKey(request.apiKey().id())
                .apiVersion(version)
                .body(Messages.toBytes(request, version));
        return loop.call(() -> route.ask(Call.ADMINISTER, forwarded, timeoutMs))
                .map(decision -> request.apiKey().readResponse(Unpooled.wrappedBuffer(decision.response), version))
                .otherwise(failure -> admin.refuse(asRefusal(failure)));
    }

    @Override
    public Future<Void> ensureTopic(String name) {
        return publisher.view().topic(name) != null
                ? Future.succeededFuture()
                : loop.call(() -> route.ask(
                                Call.ENSURE_TOPIC, new TopicWanted().name(name), ControllerRoute.USUAL_TIMEOUT_MS))
                        .mapEmpty();
    }

    @Override
    public Future<Long> nextProducerId() {
        return loop.call(producerIds::take);
    }

    @Override
    public Future<ErrorCode> changeIsr(IsrChange change) {
        Promise<ErrorCode> result = Promise.promise();
        loop.dispatch(() -> proposals.add(new Proposed(change, result)));
        return result.future();
    }

    @Override
    public Future<Void> reportDamaged(List<ReplicaId> replicas) {
        DamagedReplicas report = new DamagedReplicas()
                .replicas(PlacedReplica.pack(replicas.stream()
                        .map(replica -> new PlacedReplica(brokerId, replica))
                        .toList()));
        return loop.call(() -> route.ask(Call.REPORT_DAMAGED, report, ControllerRoute.USUAL_TIMEOUT_MS))
                .mapEmpty();
    }

    @Override
    public void confirmDeleted(ReplicaId replica) {
        PlacedReplica deleted = new PlacedReplica(brokerId, replica);
        loop.dispatch(() -> {
            if (unconfirmed.add(deleted)) {
                deletions.add(deleted);
            }
        });
    }

    private Future<?> propose(List<Proposed> batch) {
        IsrProposals question = new IsrProposals().revisions(ViewPublisher.revisionsOf(publisher.newest()));
        batch.forEach(proposed -> question.proposals.add(onTheWire(proposed.change())));
        return route.askAtMostOnce(Call.CHANGE_ISR, question, ControllerRoute.USUAL_TIMEOUT_MS)
                .onComplete(decision -> {
                    for (int i = 0; i < batch.size(); i++) {
                        if (decision.succeeded()) {
                            batch.get(i).result().complete(ErrorCode.forCode((short) decision.result().isrResults[i]));
                        } else {
                            batch.get(i).result().fail(decision.cause());
                        }
                    }
                });
    }

    private Future<?> confirm(List<PlacedReplica> batch) {
        return route.ask(
                        Call.CONFIRM_DELETED,
                        new DeletedReplicas().replicas(PlacedReplica.pack(batch)),
                        ControllerRoute.USUAL_TIMEOUT_MS)
                .onSuccess(_ -> batch.forEach(unconfirmed::remove))
                .onFailure(_ -> loop.schedule(CONFIRM_AGAIN_MS, () -> batch.forEach(deletions::add)));
    }

    private static IsrProposals.Proposal onTheWire(IsrChange change) {
        List<IsrProposals.Member> members = change.isr().stream()
                .map(id -> new IsrProposals.Member()
                        .brokerId(id)
                        .incarnation(change.incarnations().getOrDefault(id, -1L)))
                .toList();
        return new IsrProposals.Proposal()
                .topicId(change.topicId())
                .partition(change.partition())
                .leaderEpoch(change.leaderEpoch())
                .basedOnVersion(change.basedOnVersion())
                .isr(members);
    }

    private static ApiException asRefusal(Throwable failure) {
        if (failure instanceof ApiException refusal) {
            return refusal;
        }
        LOG.error("A request to the controller failed", failure);
        return new ApiException(ErrorCode.UNKNOWN_SERVER_ERROR);
    }
}
