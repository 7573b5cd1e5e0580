package dev.weir.protocol.record;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** A record's header. Its value is the readable bytes of a buffer that someone else owns. */
public record Header(String key, @Nullable ByteBuf value) {}
