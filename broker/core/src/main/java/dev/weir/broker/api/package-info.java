/** One small handler for each Kafka API, and the table that dispatches to them. */
@NullMarked
package dev.weir.broker.api;

import org.jspecify.annotations.NullMarked;
