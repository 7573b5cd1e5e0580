package dev.weir.server.kubernetes;

/** The kinds of object that a cluster keeps. */
enum Kind {
    LEASE("coordination.k8s.io", "v1", "leases"),
    SHARD("weir.dev", "v1alpha1", "metadatashards"),
    SECRET("", "v1", "secrets");

    final String group;
    final String version;
    final String plural;

    Kind(String group, String version, String plural) {
        this.group = group;
        this.version = version;
        this.plural = plural;
    }

    String path(String namespace) {
        return (group.isEmpty() ? "/api/" : "/apis/" + group + "/") + version + "/namespaces/" + namespace + "/"
                + plural;
    }
}
