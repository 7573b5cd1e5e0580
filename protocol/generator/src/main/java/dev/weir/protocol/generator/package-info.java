/** Turns message schemas, written in Kafka's JSON schema language, into Java classes at build time. */
@NullMarked
package dev.weir.protocol.generator;

import org.jspecify.annotations.NullMarked;
