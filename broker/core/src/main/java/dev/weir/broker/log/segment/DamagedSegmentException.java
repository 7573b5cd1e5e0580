package dev.weir.broker.log.segment;

import java.io.IOException;
import java.nio.file.Path;

/** A segment file has something other than a batch where one must begin. */
public final class DamagedSegmentException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedSegmentException(Path file, int position) {
        super("The segment " + file + " has no whole batch at byte " + position);
    }
}
