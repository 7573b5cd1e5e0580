/** The consumer group APIs: each version's shape on the wire, around the group coordinator. */
@NullMarked
package dev.weir.broker.api.group;

import org.jspecify.annotations.NullMarked;
