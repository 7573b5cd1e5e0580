package dev.weir.client;

import org.jspecify.annotations.Nullable;

/** Time ran out, and the call may have taken effect. The cause is the last try's failure, if there was one. */
public final class TimedOutException extends WeirException {
    private static final long serialVersionUID = 1;

    public TimedOutException(String what, long timeoutMs, @Nullable Throwable lastFailure) {
        super(
                what + " timed out after " + timeoutMs + " ms"
                        + (lastFailure == null ? "" : ". " + lastFailure.getMessage()),
                lastFailure);
    }

    @Override
    public boolean retriable() {
        return true;
    }
}
