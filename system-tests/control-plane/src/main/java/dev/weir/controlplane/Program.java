package dev.weir.controlplane;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the control plane's servers, which can be started many times. Safe on any thread. */
final class Program {
    private static final int LOG_LINES_SHOWN = 15;

    private final List<String> command = new ArrayList<>();
    private final Path log;
    private @Nullable Process process;

    Program(String name, Path folder, String... arguments) {
        command.add(locate(name).toString());
        command.addAll(List.of(arguments));
        log = folder.resolve(name + ".log");
    }

    static Path locate(String name) {
        String folder = System.getenv("WEIR_KUBE_BIN");
        if (folder == null || !Files.isExecutable(Path.of(folder, name))) {
            throw new IllegalStateException(
                    "This test needs " + name
                            + " in the folder that WEIR_KUBE_BIN names. Run bin/check, which installs it and sets the variable.");
        }
        return Path.of(folder, name);
    }

    synchronized void start() throws IOException {
        if (process == null) {
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
            builder.environment().clear();
            process = builder.start();
        }
    }

    synchronized void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
    }

    synchronized void signal(String name) throws IOException {
        if (process == null) {
            throw new IllegalStateException(command.getFirst() + " is not running");
        }
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
        if (kill.onExit().join().exitValue() != 0) {
            throw new IOException("Could not send " + name + " to " + command.getFirst());
        }
    }

    synchronized void requireAlive() throws IOException {
        if (process == null || !process.isAlive()) {
            throw new IOException(command.getFirst() + " has ended. " + endOfLog());
        }
    }

    String endOfLog() throws IOException {
        List<String> lines = Files.readAllLines(log);
        return "Its log ends:\n"
                + String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
    }
}
