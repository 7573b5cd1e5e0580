/** Reports a client's work to Micrometer, which must then be on the class path. */
@NullMarked
package dev.weir.client.metrics;

import org.jspecify.annotations.NullMarked;
