/** Partition folders, their segment and index files, and the searches in them. All of it blocks. */
@NullMarked
package dev.weir.broker.log.segment;

import org.jspecify.annotations.NullMarked;
