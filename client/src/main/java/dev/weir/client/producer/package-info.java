/** Writes records: batching, partitioning, retries and idempotence. */
@NullMarked
package dev.weir.client.producer;

import org.jspecify.annotations.NullMarked;
