package dev.weir.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.SimulatedStore;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.runtime.SimulatedPlatform;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ControllerSeatTest {
    private final SimulatedPlatform platform = new SimulatedPlatform(1, 1);
    private final BrokerInfo self = ViewBuilder.broker(0);
    private final ControllerSeat seat = new ControllerSeat(
            platform.controlLoop(),
            new SimulatedStore(platform.simulation()).open(0, platform),
            self,
            new Liveness(self, platform, 4000, () -> {}),
            _ -> {});

    @Test
    void aReadCorrectsAWatchThatIsBehind() {
        seat.observe(heldBy(0, "1"));
        seat.corrector().accept(heldBy(1, "2"));
        assertThat(seat.controllerId()).isEqualTo(1);
    }

    @Test
    void aSlowReadDoesNotUndoWhatTheWatchHasSaidSince() {
        seat.observe(heldBy(0, "1"));
        Consumer<Lease> read = seat.corrector();
        seat.observe(heldBy(2, "3"));
        read.accept(heldBy(1, "2"));
        assertThat(seat.controllerId()).isEqualTo(2);
    }

    private static Lease heldBy(int brokerId, String version) {
        return new Lease(ControllerSeat.LEASE, BrokerLease.holder(ViewBuilder.broker(brokerId)), Map.of(), version);
    }
}
