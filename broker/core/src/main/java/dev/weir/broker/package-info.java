/** A whole broker, wired from the packages below. */
@NullMarked
package dev.weir.broker;

import org.jspecify.annotations.NullMarked;
