package dev.weir.server.kubernetes;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.ConflictException;
import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Shard;
import dev.weir.broker.runtime.Platform;
import dev.weir.crds.MetadataShard;
import dev.weir.server.kubernetes.ApiServer.Refusal;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import io.fabric8.kubernetes.client.http.AsyncBody;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One cluster's objects in its namespace: {@code <cluster>.shard-3}, {@code <cluster>.<lease>} and
 * {@code <cluster>.peer-secret}, all labelled with the cluster. Every call blocks; any thread may make it.
 *
 * <p>A version is {@code uid/resourceVersion/write}. The server checks the first two. The last is random: it makes each
 * write a change, and tells apart two states that an etcd restore gave the same resource version.
 */
final class ClusterObjects {
    /** For small calls, which take milliseconds: a Lease must get another try before it expires. */
    static final Duration SHORT_TIMEOUT = Duration.ofSeconds(2);

    /** For calls that carry shards. */
    static final Duration LONG_TIMEOUT = Duration.ofSeconds(10);

    private static final String CLUSTER_LABEL = "weir.dev/cluster";
    private static final String LEASE_ANNOTATION = "weir.dev/";
    private static final String WRITE_ANNOTATION = "store.weir.dev/write";
    private static final String SECRET_KEY = "secret";
    private static final int MIN_SECRET_BYTES = 16;
    private static final Pattern SHARD_NAME = Pattern.compile("shard-(0|[1-9][0-9]{0,8})");
    private static final Pattern VERSION = Pattern.compile("([^/]+)/([^/]+)/[^/]*");

    private final Platform platform;
    private final ApiServer api;
    private final String namespace;
    private final String cluster;

    ClusterObjects(Platform platform, ApiServer api, String namespace, String cluster) {
        this.platform = platform;
        this.api = api;
        this.namespace = namespace;
        this.cluster = cluster;
    }

    /** All the objects of a kind, and the point from which a watch continues them. */
    record Listed(List<JsonNode> objects, String resourceVersion) {}

    Listed list(Kind kind) throws IOException {
        return listed(kind, api.get(selection(kind), kind == Kind.SHARD ? LONG_TIMEOUT : SHORT_TIMEOUT));
    }

    /** The same objects, with only their names and versions to go by. */
    Listed listMetadata(Kind kind) throws IOException {
        return listed(kind, api.listMetadata(selection(kind), SHORT_TIMEOUT));
    }

    AsyncBody watch(Kind kind, Listed from, Consumer<byte[]> onEvent, Runnable onEnd) throws IOException {
        String path = selection(kind) + "&watch=true&resourceVersion=" + from.resourceVersion();
        return api.watch(path, SHORT_TIMEOUT, onEvent, onEnd);
    }

    JsonNode parse(byte[] event) throws IOException {
        return api.parse(event);
    }

    private String selection(Kind kind) {
        return kind.path(namespace) + "?labelSelector=" + CLUSTER_LABEL + "%3D" + cluster;
    }

    private Listed listed(Kind kind, JsonNode list) {
        List<JsonNode> objects = new ArrayList<>();
        for (JsonNode object : list.path("items")) {
            if (isOurs(kind, object)) {
                objects.add(object);
            }
        }
        return new Listed(objects, list.path("metadata").path("resourceVersion").asText());
    }

    /** A copy under another name carries the label too. */
    boolean isOurs(Kind kind, JsonNode object) {
        return nameOf(object).startsWith(cluster + ".")
                && (kind == Kind.SHARD ? SHARD_NAME : MetadataStore.LEASE_NAME)
                        .matcher(shortNameOf(object))
                        .matches();
    }

    static String nameOf(JsonNode object) {
        return object.path("metadata").path("name").asText();
    }

    private String shortNameOf(JsonNode object) {
        return nameOf(object).substring(cluster.length() + 1);
    }

    static String versionOf(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        return metadata.path("uid").asText() + "/"
                + metadata.path("resourceVersion").asText() + "/"
                + metadata.path("annotations").path(WRITE_ANNOTATION).asText();
    }

    Contents contents(Listed shards, Listed leases) throws IOException {
        List<Shard> decoded = new ArrayList<>();
        for (JsonNode shard : shards.objects()) {
            decoded.add(asShard(shard));
        }
        decoded.sort(Comparator.comparingInt(Shard::index));
        return new Contents(
                decoded, leases.objects().stream().map(this::asLease).toList());
    }

    Shard asShard(JsonNode object) throws IOException {
        MetadataShard.Spec spec = api.convert(object, MetadataShard.class).getSpec();
        int index = Integer.parseInt(shortNameOf(object).substring("shard-".length()));
        return new Shard(index, decode(object, spec == null ? null : spec.payload()), versionOf(object));
    }

    MetadataStore.Lease asLease(JsonNode object) {
        Map<String, String> annotations = new HashMap<>();
        for (var annotation : object.path("metadata").path("annotations").properties()) {
            if (annotation.getKey().startsWith(LEASE_ANNOTATION)) {
                annotations.put(
                        annotation.getKey().substring(LEASE_ANNOTATION.length()),
                        annotation.getValue().asText());
            }
        }
        String holder = object.path("spec").path("holderIdentity").asText("");
        return new MetadataStore.Lease(shortNameOf(object), holder, Map.copyOf(annotations), versionOf(object));
    }

    Shard writeShard(int index, byte[] payload, @Nullable String expectedVersion) throws IOException {
        MetadataShard shard = new MetadataShard();
        shard.setMetadata(metadata("shard-" + index));
        shard.setSpec(new MetadataShard.Spec(Base64.getEncoder().encodeToString(payload)));
        return new Shard(index, payload, versionOf(write(Kind.SHARD, shard, expectedVersion, LONG_TIMEOUT)));
    }

    MetadataStore.Lease writeLease(
            String name, String holder, Map<String, String> annotations, @Nullable String expectedVersion)
            throws IOException {
        LeaseSpec spec = new LeaseSpec();
        spec.setHolderIdentity(holder);
        // For people to read. No broker goes by another's clock.
        spec.setRenewTime(Instant.ofEpochMilli(platform.clock().wallMillis()).atZone(ZoneOffset.UTC));
        Lease lease = new Lease();
        lease.setMetadata(metadata(name));
        lease.setSpec(spec);
        annotations.forEach((key, value) -> lease.getMetadata().getAnnotations().put(LEASE_ANNOTATION + key, value));
        return asLease(write(Kind.LEASE, lease, expectedVersion, SHORT_TIMEOUT));
    }

    String secretName() {
        return cluster + ".peer-secret";
    }

    byte @Nullable [] readSecret() throws IOException {
        JsonNode object;
        try {
            object = api.get(Kind.SECRET.path(namespace) + "/" + secretName(), SHORT_TIMEOUT);
        } catch (Refusal e) {
            if (e.status == HTTP_NOT_FOUND) {
                return null;
            }
            throw e;
        }
        byte[] secret = decode(object, object.path("data").path(SECRET_KEY).asText(""));
        if (secret.length < MIN_SECRET_BYTES) {
            throw new IOException("The Secret " + secretName() + " needs at least " + MIN_SECRET_BYTES
                    + " bytes under the key '" + SECRET_KEY + "', and has " + secret.length);
        }
        return secret;
    }

    void createSecret(byte[] value) throws IOException {
        Secret secret = new Secret();
        secret.setMetadata(metadata("peer-secret"));
        secret.setData(Map.of(SECRET_KEY, Base64.getEncoder().encodeToString(value)));
        write(Kind.SECRET, secret, null, SHORT_TIMEOUT);
    }

    private ObjectMeta metadata(String shortName) {
        ObjectMeta metadata = new ObjectMeta();
        metadata.setName(cluster + "." + shortName);
        metadata.setLabels(Map.of(CLUSTER_LABEL, cluster));
        metadata.getAnnotations()
                .put(WRITE_ANNOTATION, Long.toHexString(platform.random().nextLong()));
        return metadata;
    }

    private JsonNode write(Kind kind, HasMetadata object, @Nullable String expectedVersion, Duration timeout)
            throws IOException {
        String name = object.getMetadata().getName();
        try {
            if (expectedVersion == null) {
                return api.send("POST", kind.path(namespace), object, timeout);
            }
            var parts = VERSION.matcher(expectedVersion);
            if (!parts.matches()) {
                throw new ConflictException(name + " is not at version " + expectedVersion);
            }
            // Without the uid, an update would create a Lease that is missing.
            object.getMetadata().setUid(parts.group(1));
            object.getMetadata().setResourceVersion(parts.group(2));
            return api.send("PUT", kind.path(namespace) + "/" + name, object, timeout);
        } catch (Refusal e) {
            if (e.status == HTTP_CONFLICT || (e.status == HTTP_NOT_FOUND && expectedVersion != null)) {
                throw new ConflictException(
                        name + (expectedVersion == null ? " exists already" : " is not at version " + expectedVersion));
            }
            throw e;
        }
    }

    private static byte[] decode(JsonNode object, @Nullable String base64) throws IOException {
        if (base64 == null) {
            throw new IOException(nameOf(object) + " is damaged: it has no payload");
        }
        try {
            return Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException e) {
            throw new IOException(nameOf(object) + " is damaged: it is not base64", e);
        }
    }
}
