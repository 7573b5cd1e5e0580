/** The file system, behind an interface so that tests can lose power. */
@NullMarked
package dev.weir.broker.disk;

import org.jspecify.annotations.NullMarked;
