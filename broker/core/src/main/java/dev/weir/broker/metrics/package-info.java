/** What the broker reports about itself, in a form that costs nothing between scrapes. */
@NullMarked
package dev.weir.broker.metrics;

import org.jspecify.annotations.NullMarked;
