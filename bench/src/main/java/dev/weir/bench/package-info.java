/** Measures Weir against Apache Kafka. */
@NullMarked
package dev.weir.bench;

import org.jspecify.annotations.NullMarked;
