/** The metadata store that is the Kubernetes API. Nothing here loads unless that store is chosen. */
@NullMarked
package dev.weir.server.kubernetes;

import org.jspecify.annotations.NullMarked;
