package dev.weir.server.kubernetes;

import dev.weir.broker.metadata.MetadataStore.ConflictException;
import java.io.IOException;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The cluster's secret, and this broker's memory of it. Every call blocks; any thread may make it. */
final class PeerSecret {
    private static final Logger LOG = Logger.getLogger(PeerSecret.class);
    private static final int BYTES = 32;

    private final ClusterObjects objects;
    private final RandomGenerator random;
    private volatile byte @Nullable [] last;

    PeerSecret(ClusterObjects objects, RandomGenerator random) {
        this.objects = objects;
        this.random = random;
    }

    byte[] readOrCreate() throws IOException {
        byte[] secret = objects.readSecret();
        if (secret == null) {
            secret = last;
            if (secret == null) {
                secret = new byte[BYTES];
                random.nextBytes(secret);
            }
            try {
                objects.createSecret(secret);
            } catch (ConflictException e) {
                secret = objects.readSecret();
            }
        }
        if (secret == null) {
            throw new IOException("The Secret " + objects.secretName() + " was deleted as soon as it was created");
        }
        last = secret;
        return secret.clone();
    }

    /**
     * Puts a deleted secret back, or a broker that starts later would make a new one and be a stranger to those still
     * running. Returns whether that has happened already.
     */
    boolean wasReplaced() {
        byte[] known = last;
        try {
            return known != null && !Arrays.equals(known, readOrCreate());
        } catch (IOException e) {
            LOG.debug("Could not look at the peer secret", e);
            return false;
        }
    }
}
