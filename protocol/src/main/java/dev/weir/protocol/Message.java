package dev.weir.protocol;

/**
 * A structure generated from a schema. Each class also has {@code static read(ByteBuf, short version)}, which advances
 * the buffer past the message or throws {@link MalformedMessageException}.
 *
 * <p>Messages are mutable and not thread-safe.
 */
public interface Message {
    /**
     * Appends this message. A field that the version lacks is left out, and a null that it cannot carry is written as
     * empty.
     *
     * @throws IllegalArgumentException if the schema has no such version, or a string is over 32,767 bytes
     */
    void write(MessageWriter out, short version);
}
