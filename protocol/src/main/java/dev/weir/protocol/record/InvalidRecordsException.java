package dev.weir.protocol.record;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.List;

/** A well-formed batch of which some records break the topic's rules. */
public final class InvalidRecordsException extends ApiException {
    private static final long serialVersionUID = 1;

    /** One such record, by its place in its batch. */
    public record Offender(int index, ErrorCode error, String reason) {}

    private final transient List<Offender> offenders;

    InvalidRecordsException(List<Offender> offenders) {
        super(
                offenders.stream().anyMatch(offender -> offender.error() == ErrorCode.INVALID_TIMESTAMP)
                        ? ErrorCode.INVALID_TIMESTAMP
                        : ErrorCode.INVALID_RECORD,
                "Record " + offenders.get(0).index() + " was refused: "
                        + offenders.get(0).reason());
        this.offenders = offenders;
    }

    public List<Offender> offenders() {
        return offenders;
    }
}
