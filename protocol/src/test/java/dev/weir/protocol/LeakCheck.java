package dev.weir.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An allocator for one test, which fails if anything taken from it is not released. */
public final class LeakCheck implements AfterEachCallback {
    public final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    private final List<ByteBuf> owned = new ArrayList<>();

    /** Releases a buffer once, when the test ends. */
    public ByteBuf own(ByteBuf buffer) {
        owned.add(buffer);
        return buffer;
    }

    /** A direct copy whose reader index is not 0, as inside a request. */
    public ByteBuf buffer(byte[] bytes) {
        return own(allocator.directBuffer(3 + bytes.length))
                .writeZero(3)
                .writeBytes(bytes)
                .skipBytes(3);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        owned.forEach(ByteBuf::release);
        assertThat(allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory())
                .as("bytes not released")
                .isZero();
    }
}
