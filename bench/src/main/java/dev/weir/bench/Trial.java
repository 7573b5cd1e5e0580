package dev.weir.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * One client doing one kind of work, in a JVM of its own. It prints the median records per CPU second of the whole
 * process, over some rounds that follow the warm-up.
 */
final class Trial {
    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS = 3;

    /** Reading is quick, and the process's clock is coarse. */
    private static final int READS_PER_ROUND = 3;

    private Trial() {}

    /** The arguments are the servers, the contender, the records, their size, and a topic to read if it is not to write. */
    public static void main(String[] arguments) {
        int records = Integer.parseInt(arguments[2]);
        int size = Integer.parseInt(arguments[3]);
        List<Double> rates = new ArrayList<>();
        try (Contender contender = Contender.named(arguments[1], arguments[0]);
                var topics = new WeirContender(arguments[0])) {
            for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
                if (arguments.length > 4) {
                    rates.add(
                            READS_PER_ROUND * records / cpuSeconds(() -> read(contender, arguments[4], records, size)));
                } else {
                    topics.withTopic(topic ->
                            rates.add(records / cpuSeconds(() -> contender.produce(topic, records, value(size)))));
                }
            }
        }
        System.out.println(rates.stream().skip(WARM_UP_ROUNDS).sorted().toList().get(ROUNDS / 2));
    }

    static byte[] value(int size) {
        byte[] value = new byte[size];
        new Random(size).nextBytes(value);
        return value;
    }

    private static void read(Contender contender, String topic, int records, int size) {
        for (int i = 0; i < READS_PER_ROUND; i++) {
            long bytes = contender.consume(topic, records);
            if (bytes != (long) records * size) {
                throw new IllegalStateException("Read " + bytes + " bytes, and not " + (long) records * size);
            }
        }
    }

    private static double cpuSeconds(Runnable work) {
        Duration before = cpuTime();
        work.run();
        return cpuTime().minus(before).toNanos() / 1e9;
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
