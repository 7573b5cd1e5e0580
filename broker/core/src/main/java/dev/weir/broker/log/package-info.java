/** Partition logs: the journal, off-heap tails, segments and recovery. */
@NullMarked
package dev.weir.broker.log;

import org.jspecify.annotations.NullMarked;
