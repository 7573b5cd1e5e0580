package dev.weir.client;

import org.jspecify.annotations.Nullable;

/** A connection could not be made, broke, or fell silent. A request that was on it may have taken effect. */
public final class UnreachableException extends WeirException {
    private static final long serialVersionUID = 1;

    public UnreachableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    @Override
    public boolean retriable() {
        return true;
    }
}
