/** The off-heap memory that holds records from their arrival until some time after they reach a segment. */
@NullMarked
package dev.weir.broker.log.memory;

import org.jspecify.annotations.NullMarked;
