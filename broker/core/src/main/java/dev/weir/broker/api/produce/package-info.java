/** The Produce API: checks batches where they arrive, and appends them where their partitions live. */
@NullMarked
package dev.weir.broker.api.produce;

import org.jspecify.annotations.NullMarked;
