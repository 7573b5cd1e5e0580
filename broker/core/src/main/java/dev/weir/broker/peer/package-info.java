/** Authenticated links between brokers. */
@NullMarked
package dev.weir.broker.peer;

import org.jspecify.annotations.NullMarked;
