package dev.weir.broker.metadata.directory;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The name of one version of an object, such as {@code shard-3.17}, or of a draft that hopes to become that version,
 * such as {@code shard-3.17.draft-5f1c}.
 *
 * @param draft empty for a version
 */
record FileName(String key, long number, String draft) {
    static final String SHARD = "shard-";
    static final String LEASE = "lease-";
    static final String SECRET = "peer-secret";

    private static final Pattern FORM = Pattern.compile("(" + SHARD + "(?:0|[1-9][0-9]{0,8})|" + LEASE + "[a-z0-9-]+|"
            + SECRET + ")\\.([1-9][0-9]{0,17})(\\.draft-[0-9a-f]+|)");

    FileName(String key, long number) {
        this(key, number, "");
    }

    /** Null for a file that is not the store's. */
    static @Nullable FileName parse(String name) {
        Matcher parts = FORM.matcher(name);
        return parts.matches() ? new FileName(parts.group(1), Long.parseLong(parts.group(2)), parts.group(3)) : null;
    }

    FileName asDraft(long id) {
        return new FileName(key, number, ".draft-" + Long.toHexString(id));
    }

    FileName previous() {
        return new FileName(key, number - 1);
    }

    boolean isDraft() {
        return !draft.isEmpty();
    }

    @Override
    public String toString() {
        return key + "." + number + draft;
    }
}
