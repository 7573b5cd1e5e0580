package dev.weir.broker.controller;

import dev.weir.broker.controller.admin.AdminRequest;
import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Elections;
import dev.weir.broker.controller.decision.IsrChanges;
import dev.weir.broker.controller.decision.LogReports;
import dev.weir.broker.controller.decision.Membership.Registration;
import dev.weir.broker.controller.decision.Topics;
import dev.weir.broker.controller.message.Decision;
import dev.weir.broker.controller.message.ForwardedRequest;
import dev.weir.broker.controller.message.Inventory;
import dev.weir.broker.controller.message.IsrProposals;
import dev.weir.broker.metadata.PlacedReplica;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Messages;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Turns the brokers' questions into steps of the controller. Runs on the control loop. */
final class ControllerService {
    private final Controller controller;
    private final LogSurvey survey;

    ControllerService(Controller controller, LogSurvey survey) {
        this.controller = controller;
        this.survey = survey;
    }

    void serve(Peers peers) {
        peers.answer(Call.REGISTER, this::register);
        peers.answer(Call.ADMINISTER, this::administer);
        peers.answer(
                Call.CHANGE_ISR,
                proposals -> decide((draft, decision) -> decision.isrResults(changeIsrs(draft, proposals))));
        peers.answer(Call.ENSURE_TOPIC, wanted -> decide((draft, _) -> Topics.ensure(draft, wanted.name)));
        peers.answer(
                Call.PRODUCER_IDS,
                _ -> decide((draft, decision) -> decision.firstProducerId(draft.takeProducerIds(ProducerIds.BLOCK))));
        peers.answer(
                Call.CONFIRM_DELETED,
                deleted -> decide((draft, _) -> draft.confirmDeleted(PlacedReplica.unpack(deleted.replicas))));
        peers.answer(
                Call.REPORT_DAMAGED,
                damaged -> decide((draft, _) -> Elections.disqualify(draft, PlacedReplica.unpack(damaged.replicas))));
    }

    private Future<Decision> register(Inventory inventory) {
        Map<String, String> annotations = new HashMap<>();
        inventory.annotations.forEach(annotation -> annotations.put(annotation.key, annotation.value));
        controller.offer(new Registration(
                BrokerLease.describe(inventory.brokerId, annotations),
                inventory.previousIncarnation,
                new HashSet<>(PlacedReplica.unpack(inventory.intactReplicas))));
        return decide((_, _) -> {});
    }

    private Future<Decision> administer(ForwardedRequest forwarded) {
        ApiKey key = ApiKey.forId(forwarded.apiKey);
        short version = forwarded.apiVersion;
        if (key == null || !key.supports(version)) {
            return Future.failedFuture(
                    new ApiException(ErrorCode.UNSUPPORTED_VERSION, "The controller runs an older Weir"));
        }
        AdminRequest request =
                AdminRequest.of(key.readRequest(Unpooled.wrappedBuffer(forwarded.body), version), version);
        Future<LogReports> reports =
                request.needsLogReports() ? survey.run(true) : Future.succeededFuture(new LogReports());
        return reports.compose(known -> decide(
                (draft, decision) -> decision.response(Messages.toBytes(request.decide(draft, known), version))));
    }

    private static int[] changeIsrs(Draft draft, IsrProposals proposals) {
        // Only a controller that knows all that the leader knows can prove a refusal.
        if (draft.isBehind(proposals.revisions)) {
            throw new ApiException(ErrorCode.NOT_CONTROLLER, "Another controller has written since");
        }
        return proposals.proposals.stream()
                .mapToInt(proposal -> changeIsr(draft, proposal).code())
                .toArray();
    }

    private static ErrorCode changeIsr(Draft draft, IsrProposals.Proposal proposal) {
        List<Integer> isr = proposal.isr.stream().map(member -> member.brokerId).toList();
        Map<Integer, Long> incarnations = new HashMap<>();
        proposal.isr.forEach(member -> incarnations.put(member.brokerId, member.incarnation));
        return IsrChanges.apply(
                draft,
                proposal.topicId,
                proposal.partition,
                proposal.leaderEpoch,
                proposal.basedOnVersion,
                isr,
                incarnations);
    }

    private Future<Decision> decide(BiConsumer<Draft, Decision> step) {
        return controller
                .submit(draft -> {
                    Decision decision = new Decision();
                    step.accept(draft, decision);
                    return decision;
                })
                .map(committed -> committed.result().revisions(committed.revisions()));
    }
}
