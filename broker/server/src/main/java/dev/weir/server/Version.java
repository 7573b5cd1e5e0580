package dev.weir.server;

import java.util.Objects;

/** This build's version. */
final class Version {
    private Version() {}

    static String number() {
        return Objects.requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "unpackaged");
    }
}
