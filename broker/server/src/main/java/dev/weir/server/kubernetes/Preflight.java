package dev.weir.server.kubernetes;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;

import dev.weir.broker.runtime.StartupException;
import dev.weir.server.kubernetes.ApiServer.Refusal;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReview;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewSpec;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Finds at start-up what would otherwise fail at the first election, and says how to mend it. */
final class Preflight {
    private static final Logger LOG = Logger.getLogger(Preflight.class);
    private static final String REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

    private final ApiServer api;
    private final ClusterObjects objects;
    private final String namespace;

    Preflight(ApiServer api, ClusterObjects objects, String namespace) {
        this.api = api;
        this.objects = objects;
        this.namespace = namespace;
    }

    /** An API server that is away is no reason to stop: it may be back in a moment. */
    void check() {
        try {
            checkPermissions();
            objects.listMetadata(Kind.SHARD);
        } catch (IOException e) {
            int status = e instanceof Refusal refusal ? refusal.status : 0;
            if (status == HTTP_NOT_FOUND) {
                throw new StartupException("The Kubernetes API at " + api.url()
                        + " does not know the kind MetadataShard. Install it with: kubectl apply -f k8s/crds/");
            }
            if (status == HTTP_UNAUTHORIZED) {
                throw new StartupException("The Kubernetes API at " + api.url()
                        + " does not accept this broker's credentials. Renew its token or kubernetes.kubeconfig");
            }
            if (isAboutCertificate(e)) {
                throw new StartupException(
                        "The certificate of the Kubernetes API at " + api.url()
                                + " is not trusted. Check the server and certificate-authority that the broker was given",
                        e);
            }
            LOG.warnf("Starting without a check of permissions. %s", e.getMessage());
        }
    }

    private void checkPermissions() throws IOException {
        List<String> missing = new ArrayList<>();
        for (Kind kind : List.of(Kind.LEASE, Kind.SHARD)) {
            for (String verb : List.of("list", "watch", "create", "update")) {
                if (!may(verb, kind, null)) {
                    missing.add(verb + " " + kind.plural);
                }
            }
        }
        if (!may("get", Kind.SECRET, objects.secretName())) {
            missing.add("get the secret " + objects.secretName());
        } else if (!may("create", Kind.SECRET, null) && objects.readSecret() == null) {
            missing.add("create secrets");
        }
        if (!missing.isEmpty()) {
            throw new StartupException(
                    "In namespace " + namespace + ", this broker may not " + String.join(", ", missing)
                            + ". Grant that as in: kubectl apply -n " + namespace + " -f k8s/broker-rbac.yaml");
        }
    }

    private boolean may(String verb, Kind kind, @Nullable String name) throws IOException {
        ResourceAttributes action = new ResourceAttributes();
        action.setVerb(verb);
        action.setGroup(kind.group);
        action.setResource(kind.plural);
        action.setNamespace(namespace);
        action.setName(name);
        SelfSubjectAccessReview review = new SelfSubjectAccessReview();
        review.setSpec(new SelfSubjectAccessReviewSpec(null, action));
        return api.send("POST", REVIEWS, review, ClusterObjects.LONG_TIMEOUT)
                .path("status")
                .path("allowed")
                .asBoolean();
    }

    private static boolean isAboutCertificate(@Nullable Throwable failure) {
        return failure != null && (failure instanceof CertificateException || isAboutCertificate(failure.getCause()));
    }
}
