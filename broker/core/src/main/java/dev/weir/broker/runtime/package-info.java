/** Threads, time and memory, behind interfaces so that a simulation can stand in for them. */
@NullMarked
package dev.weir.broker.runtime;

import org.jspecify.annotations.NullMarked;
