package dev.weir.broker.controller;

import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Elections;
import dev.weir.broker.controller.decision.InternalTopics;
import io.vertx.core.Future;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** What the controller does unasked, now and then and when brokers come or go. It belongs to the control loop. */
final class Chores {
    private final Controller controller;
    private final LogSurvey survey;
    private final IntPredicate fitToLead;
    private boolean surveying;
    private boolean surveyAgain;

    Chores(Controller controller, LogSurvey survey, IntPredicate fitToLead) {
        this.controller = controller;
        this.survey = survey;
        this.fitToLead = fitToLead;
    }

    void run() {
        if (!controller.isActive()) {
            return;
        }
        submit(InternalTopics::grow);
        submit(draft -> {
            if (draft.config().get(BrokerSettings.AUTO_LEADER_REBALANCE_ENABLE)) {
                Elections.returnToPreferred(draft, fitToLead);
            }
        });
        recoverLeaderless();
    }

    private void recoverLeaderless() {
        surveyAgain = surveying;
        if (surveying) {
            return;
        }
        surveying = true;
        survey.run(false)
                .compose(reports -> reports.isEmpty()
                        ? Future.succeededFuture()
                        : submit(draft -> Elections.recover(draft, reports)))
                .onComplete(_ -> {
                    surveying = false;
                    if (surveyAgain) {
                        recoverLeaderless();
                    }
                });
    }

    /** What fails is done the next time. */
    private Future<Void> submit(Consumer<Draft> chore) {
        return controller
                .submit(draft -> {
                    chore.accept(draft);
                    return chore;
                })
                .mapEmpty();
    }
}
