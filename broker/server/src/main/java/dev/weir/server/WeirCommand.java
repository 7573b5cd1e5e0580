package dev.weir.server;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The command line. */
@Command(
        name = "weir",
        description = "A message broker that speaks the Apache Kafka protocol.",
        mixinStandardHelpOptions = true,
        subcommands = {RestoreCommand.class, HelpCommand.class},
        synopsisSubcommandLabel = "COMMAND",
        footer = "%nExit codes: 0 success, 1 failure, 2 wrong usage, 70 a broker that could not go on.")
final class WeirCommand {
    private static final String FILE_HELP =
            "A properties file. Each key can also come from the environment: log.dirs is WEIR_LOG_DIRS.";

    static int execute(String[] args) {
        CommandLine commandLine = new CommandLine(new WeirCommand())
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, _) -> explain(e))
                .setExecutionExceptionHandler((e, _, _) -> Main.report(e));
        String version = "weir " + Version.number();
        commandLine.getCommandSpec().version(version);
        commandLine
                .getSubcommands()
                .values()
                .forEach(command -> command.getCommandSpec().version(version));
        return commandLine.execute(args.length == 0 ? new String[] {"--help"} : args);
    }

    @Command(
            mixinStandardHelpOptions = true,
            description = "Run a broker in the foreground, until Ctrl-C or SIGTERM.",
            footer = {
                "%nExamples:",
                "  weir start                    one broker on 127.0.0.1:9092",
                "  weir start server.properties  one broker with these settings",
                "  weir start --brokers 3        a cluster on ports 9092 to 9094"
            })
    int start(
            @Parameters(paramLabel = "FILE", arity = "0..1", description = FILE_HELP) @Nullable Path file,
            @Option(
                            names = "--brokers",
                            paramLabel = "N",
                            description =
                                    "Run a cluster of N brokers on this machine. Ids and ports count up from the settings', and the data goes in folders under log.dirs, or else under data/cluster.")
                    @Nullable
                    Integer brokers) {
        return brokers == null ? BrokerProcess.run(SettingsFile.load(file)) : LocalCluster.run(file, brokers);
    }

    @Command(hidden = true, description = "Exercise a throw-away broker, for the JVM to record its start-up cache.")
    int train() throws Exception {
        Training.run();
        return 0;
    }

    private static int explain(ParameterException e) {
        String command = e.getCommandLine().getCommandSpec().qualifiedName();
        System.err.println("weir: " + e.getMessage() + "; see " + command + " --help");
        return CommandLine.ExitCode.USAGE;
    }
}
