package dev.weir.broker.runtime;

import org.jspecify.annotations.Nullable;

/** A reason not to start that the user can mend. Its message is one line, and is all that is shown. */
public final class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StartupException(String message) {
        super(message);
    }

    public StartupException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
