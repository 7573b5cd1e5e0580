/** Decides where replicas go and what to move. Pure: the same input always gives the same answer. */
@NullMarked
package dev.weir.placement;

import org.jspecify.annotations.NullMarked;
