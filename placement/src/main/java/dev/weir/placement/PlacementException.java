package dev.weir.placement;

/** What was asked cannot be done with these brokers. The message says why, in words fit for a user. */
public final class PlacementException extends RuntimeException {
    private static final long serialVersionUID = 1;

    PlacementException(String message) {
        super(message);
    }
}
