package dev.weir.broker.network;

import io.netty.buffer.ByteBuf;

/** Another protocol on the clients' port, told apart by the first two bytes of a connection's first frame. */
public interface Takeover {
    /** What stands where a Kafka request has its API key. */
    short marker();

    /** Becomes the connection's protocol. The rest of the first frame is valid until this returns. */
    void adopt(FramedChannel channel, ByteBuf firstFrame);
}
