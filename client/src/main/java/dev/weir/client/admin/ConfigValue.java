package dev.weir.client.admin;

import org.jspecify.annotations.Nullable;

/**
 * A setting's value.
 *
 * @param value null if it has none, or is sensitive
 * @param own whether it was set at run time on this very topic or broker, as opposed to inherited
 */
public record ConfigValue(@Nullable String value, boolean own, boolean readOnly, boolean sensitive) {}
