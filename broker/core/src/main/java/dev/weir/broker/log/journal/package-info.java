/** The write-ahead journal that all partitions share, and the checkpoints that free it. */
@NullMarked
package dev.weir.broker.log.journal;

import org.jspecify.annotations.NullMarked;
