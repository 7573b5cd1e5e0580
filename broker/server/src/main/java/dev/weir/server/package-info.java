/** The broker as a program: its command line, signals, metrics and health. */
@NullMarked
package dev.weir.server;

import org.jspecify.annotations.NullMarked;
