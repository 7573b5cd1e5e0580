package dev.weir.broker.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AppendQueueTest {
    private final AppendQueue queue = new AppendQueue();
    private final List<Long> settled = new ArrayList<>();

    @Test
    void keepsItsOrderAsItWrapsAndGrows() {
        long next = 0;
        for (int round = 1; round <= 40; round++) {
            for (int i = 0; i < round; i++) {
                add(++next);
            }
            queue.succeedUpTo(next / 2);
            assertThat(settled).hasSize((int) (next / 2));
        }
        queue.succeedUpTo(next);
        assertThat(settled).isEqualTo(LongStream.rangeClosed(1, next).boxed().toList());
    }

    @Test
    void doesNotSettleWhatAListenerAdds() {
        queue.add(1, error -> add(1));
        queue.succeedUpTo(1);
        assertThat(settled).isEmpty();
        assertThat(queue.isEmpty()).isFalse();
    }

    private void add(long endOffset) {
        queue.add(endOffset, error -> settled.add(endOffset));
    }
}
