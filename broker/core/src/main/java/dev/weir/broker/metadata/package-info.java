/** Cluster state, and the store that keeps it. */
@NullMarked
package dev.weir.broker.metadata;

import org.jspecify.annotations.NullMarked;
