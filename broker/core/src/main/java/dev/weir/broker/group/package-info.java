/** The group coordinator: who is in each consumer group, and which offsets it has committed. */
@NullMarked
package dev.weir.broker.group;

import org.jspecify.annotations.NullMarked;
