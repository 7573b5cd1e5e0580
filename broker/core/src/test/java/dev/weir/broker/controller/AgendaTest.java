package dev.weir.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AgendaTest {
    private long nowMs;
    private final Agenda<Integer> costsMs = new Agenda<>(() -> nowMs);

    @Test
    void cheapItemsShareASliceAndACostlyOneEndsIt() {
        List.of(1, 2, 150, 100, 5_000, 3).forEach(costsMs::add);

        assertThat(slice()).containsExactly(1, 2, 150, 100);
        assertThat(slice()).containsExactly(5_000);
        assertThat(slice()).containsExactly(3);
        assertThat(costsMs.isEmpty()).isTrue();
    }

    private List<Integer> slice() {
        List<Integer> done = new ArrayList<>();
        costsMs.workThrough(costMs -> {
            nowMs += costMs;
            done.add(costMs);
        });
        return done;
    }
}
