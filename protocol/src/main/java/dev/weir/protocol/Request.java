package dev.weir.protocol;

/** The body of a request, without its header. */
public interface Request extends Message {
    ApiKey apiKey();
}
