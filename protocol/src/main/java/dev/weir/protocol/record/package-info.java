/** Record batches: read in place, checked, built and compressed. Bad bytes are refused with an {@code ApiException}. */
@NullMarked
package dev.weir.protocol.record;

import org.jspecify.annotations.NullMarked;
