/** Reads records: fetching, handing out, committing, and sharing partitions within a group. */
@NullMarked
package dev.weir.client.consumer;

import org.jspecify.annotations.NullMarked;
