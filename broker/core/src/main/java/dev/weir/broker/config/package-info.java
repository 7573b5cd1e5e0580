/** The one registry of settings, for brokers and topics. */
@NullMarked
package dev.weir.broker.config;

import org.jspecify.annotations.NullMarked;
