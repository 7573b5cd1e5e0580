package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Prints a table of records per client CPU second. The ratio is against the better of Apache's two runs. */
final class CompareClients {
    private static final List<String> CONTENDERS = List.of("apache", "apache-tuned", "weir");
    private static final List<Integer> RECORD_BYTES = List.of(100, 10_000);

    private CompareClients() {}

    /** The arguments are the bootstrap servers, and the megabytes of values in a round. */
    public static void main(String[] arguments) {
        String servers = arguments[0];
        long roundBytes = Long.parseLong(arguments[1]) * 1_000_000;
        try (var setUp = new WeirContender(servers)) {
            System.out.println("| Records per CPU second | " + String.join(" | ", CONTENDERS) + " | Ratio |");
            System.out.println("|---".repeat(CONTENDERS.size() + 2) + "|");
            for (int size : RECORD_BYTES) {
                int records = Math.toIntExact(roundBytes / size);
                setUp.withTopic(topic -> {
                    printRow("Produce " + size + " B", name -> trial(servers, name, records, size));
                    setUp.produce(topic, records, Trial.value(size));
                    printRow("Consume " + size + " B", name -> trial(servers, name, records, size, topic));
                });
            }
        }
    }

    private static void printRow(String title, Function<String, Double> trial) {
        List<Double> rates = CONTENDERS.stream().map(trial).toList();
        String cells = rates.stream()
                .map(rate -> String.format(Locale.ROOT, "%,.0f", rate))
                .collect(Collectors.joining(" | "));
        double ratio = rates.getLast() / Collections.max(rates.subList(0, rates.size() - 1));
        System.out.printf(Locale.ROOT, "| %s | %s | %.2f |%n", title, cells, ratio);
    }

    private static double trial(Object... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(
                List.of("-Xms1g", "-Xmx1g", "-cp", System.getProperty("java.class.path"), Trial.class.getName()));
        Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("The trial " + Arrays.toString(arguments) + " failed");
            }
            return Double.parseDouble(output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
