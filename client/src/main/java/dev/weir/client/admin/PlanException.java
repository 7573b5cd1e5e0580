package dev.weir.client.admin;

import dev.weir.client.WeirException;

/** A plan cannot be carried out, or was not. The message says why. */
public final class PlanException extends WeirException {
    private static final long serialVersionUID = 1;

    PlanException(String message) {
        super(message, null);
    }

    @Override
    public boolean retriable() {
        return false;
    }
}
