/** Weir's custom resource types, from which {@code k8s/crds} is generated. */
@NullMarked
package dev.weir.crds;

import org.jspecify.annotations.NullMarked;
