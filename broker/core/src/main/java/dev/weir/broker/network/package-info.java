/** Listeners and client connections: frames in, answers out in order. */
@NullMarked
package dev.weir.broker.network;

import org.jspecify.annotations.NullMarked;
