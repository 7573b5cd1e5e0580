/** What the producer, the consumer and the admin client share: options, errors, serializers and metrics. */
@NullMarked
package dev.weir.client;

import org.jspecify.annotations.NullMarked;
