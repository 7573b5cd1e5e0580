/** A real Kubernetes API server and etcd on loopback, for tests. */
@NullMarked
package dev.weir.controlplane;

import org.jspecify.annotations.NullMarked;
