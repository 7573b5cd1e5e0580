package dev.weir.protocol;

/** The body of a response, without its header. */
public interface Response extends Message {
    ApiKey apiKey();
}
