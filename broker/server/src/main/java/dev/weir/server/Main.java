package dev.weir.server;

import dev.weir.broker.config.InvalidSettingException;
import dev.weir.broker.runtime.StartupException;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.nio.file.Path;
import org.jboss.logging.Logger;

/** The program's entry. Quarkus is not running yet: {@link HttpServer} starts it, behind the broker. */
@QuarkusMain
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        EarlyLogging.start();
        try {
            System.exit(run(args));
        } catch (RuntimeException | Error e) {
            System.exit(report(e));
        }
    }

    /** Shows why the program ends, and returns its exit code. What the user can mend is one line. */
    static int report(Throwable failure) {
        if (failure instanceof StartupException || failure instanceof InvalidSettingException) {
            System.err.println("weir: " + failure.getMessage());
        } else {
            Logger.getLogger(Main.class).fatal("Stopping after an unexpected failure", failure);
        }
        return 1;
    }

    private static int run(String[] args) {
        // A plain start has no options to parse, and does not wait for the parser to be built.
        boolean plain = args.length == 1 || (args.length == 2 && !args[1].startsWith("-"));
        if (plain && args[0].equals("start")) {
            return BrokerProcess.run(SettingsFile.load(args.length == 1 ? null : Path.of(args[1])));
        }
        return WeirCommand.execute(args);
    }
}
