/** The Kafka wire protocol: what messages are made of, and how they are read from and written to buffers. */
@NullMarked
package dev.weir.protocol;

import org.jspecify.annotations.NullMarked;
