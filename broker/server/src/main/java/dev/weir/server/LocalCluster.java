package dev.weir.server;

import static java.util.stream.Collectors.joining;

import dev.weir.broker.runtime.StartupException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Brokers in child processes, started and stopped together. Once all have started, one that dies is left dead and the
 * rest go on, so that a user can watch a failover. The main thread owns the list of children.
 */
final class LocalCluster {
    private final List<Child> children = new ArrayList<>();

    private LocalCluster() {}

    static int run(@Nullable Path file, int size) {
        List<ClusterLayout.Member> members =
                ClusterLayout.of(SettingsFile.load(file).config(), size);
        CompletableFuture<Void> stop = StopSignal.listen();
        LocalCluster cluster = new LocalCluster();
        try {
            members.forEach(member -> cluster.launch(member, file));
            cluster.supervise(stop);
        } finally {
            cluster.stopAll();
        }
        return 0;
    }

    private void launch(ClusterLayout.Member member, @Nullable Path file) {
        String script = System.getProperty("weir.script");
        if (script == null) {
            throw new StartupException("--brokers works only through bin/weir");
        }
        ProcessBuilder builder = new ProcessBuilder(script, "start");
        if (file != null) {
            builder.command().add(file.toAbsolutePath().toString());
        }
        builder.environment().remove("WEIR_NODE_ID");
        builder.environment().putAll(member.variables());
        builder.environment()
                .merge("WEIR_JAVA_OPTS", "-D" + StopSignal.WITH_PARENT + "=true", (own, added) -> own + " " + added);
        try {
            children.add(new Child(member.id(), builder.start()));
        } catch (IOException e) {
            throw new StartupException("cannot run " + script + ": " + e.getMessage(), e);
        }
    }

    private void supervise(CompletableFuture<Void> stop) {
        CompletableFuture<?>[] exits = each(child -> child.process.onExit());
        CompletableFuture<Void> allReady = CompletableFuture.allOf(each(child -> child.address));
        CompletableFuture.anyOf(allReady, CompletableFuture.anyOf(exits), stop).join();
        if (stop.isDone()) {
            return;
        }
        if (!allReady.isDone()) {
            throw new StartupException("a broker did not start, so the cluster was stopped");
        }
        System.out.println("The cluster is ready. Connect to "
                + children.stream().map(child -> child.address.join()).collect(joining(",")));
        System.out.println("Process ids: "
                + children.stream()
                        .map(child -> "broker " + child.id + " is " + child.process.pid())
                        .collect(joining(", ")));
        CompletableFuture.anyOf(CompletableFuture.allOf(exits), stop).join();
        if (!stop.isDone()) {
            throw new StartupException("every broker has ended");
        }
    }

    private void stopAll() {
        // Through the handle, since Process.destroy would also close the pipes that carry a broker's last words.
        children.forEach(child -> child.process.toHandle().destroy());
        CompletableFuture.allOf(each(child -> child.ended)).join();
    }

    private CompletableFuture<?>[] each(Function<Child, CompletableFuture<?>> future) {
        return children.stream().map(future).toArray(CompletableFuture<?>[]::new);
    }

    /** A broker's process, with a thread for each of its outputs. */
    private static final class Child {
        final int id;
        final Process process;
        final CompletableFuture<String> address = new CompletableFuture<>();
        final CompletableFuture<Void> ended;

        Child(int id, Process process) {
            this.id = id;
            this.process = process;
            this.ended = CompletableFuture.allOf(
                            relay(process.inputReader(StandardCharsets.UTF_8), System.out),
                            relay(process.errorReader(StandardCharsets.UTF_8), System.err),
                            process.onExit())
                    .thenRun(this::reportFailure);
        }

        private CompletableFuture<Void> relay(BufferedReader from, PrintStream to) {
            return CompletableFuture.runAsync(
                    () -> from.lines().forEach(line -> show(line, to)),
                    task -> Thread.ofPlatform().daemon().start(task));
        }

        private void show(String line, PrintStream to) {
            to.println(prefix() + line);
            int ready = line.indexOf(BrokerProcess.READY);
            if (ready >= 0) {
                address.complete(
                        line.substring(ready + BrokerProcess.READY.length()).split(" ", 2)[0]);
            }
        }

        private void reportFailure() {
            if (address.isDone() && process.exitValue() != 0) {
                System.err.println(prefix() + "Ended with exit code " + process.exitValue());
            }
        }

        private String prefix() {
            return "broker " + id + " | ";
        }
    }
}
