/** Connections, metadata and retries, for the three clients. Nothing here is part of the API. */
@NullMarked
package dev.weir.client.internal;

import org.jspecify.annotations.NullMarked;
