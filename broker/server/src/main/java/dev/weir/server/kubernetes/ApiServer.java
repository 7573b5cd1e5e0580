package dev.weir.server.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Calls to the API server, each sent once and over by its deadline. They block; any thread may make them.
 *
 * <p>It uses fabric8's credentials, transport and types, but not its DSL, which waits for ever on an answer that stalls
 * halfway and reconnects watches unseen.
 */
final class ApiServer implements AutoCloseable {
    private static final String JSON = "application/json";
    private static final String ONLY_METADATA = JSON + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

    /** The server answered, and said no. */
    static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        final int status;

        Refusal(int status, String message) {
            super(message);
            this.status = status;
        }
    }

    private final String url;
    private final HttpClient http;
    private final ObjectMapper mapper = new ObjectMapper();
    private final KubernetesSerialization serialization = new KubernetesSerialization(mapper, false);

    ApiServer(Config config) {
        // A write that is sent again after its answer was lost would come back as a conflict with itself.
        config.setRequestRetryBackoffLimit(0);
        // With HTTP/2, one dead connection would take every call and both watches with it.
        config.setHttp2Disable(true);
        url = config.getMasterUrl().replaceFirst("/$", "");
        http = new JdkHttpClientFactory()
                .newBuilder(config)
                .tag(config.getRequestConfig())
                .build();
    }

    String url() {
        return url;
    }

    JsonNode get(String path, Duration timeout) throws IOException {
        return call(request(path), timeout);
    }

    JsonNode listMetadata(String path, Duration timeout) throws IOException {
        return call(request(path).setHeader("Accept", ONLY_METADATA), timeout);
    }

    JsonNode send(String method, String path, Object object, Duration timeout) throws IOException {
        return call(request(path).method(method, JSON, serialization.asJson(object)), timeout);
    }

    <T> T convert(JsonNode json, Class<T> type) {
        return serialization.convertValue(json, type);
    }

    JsonNode parse(byte[] json) throws IOException {
        return mapper.readTree(json);
    }

    /** Returns once the server has accepted the watch. Its lines, and then its end, come on the transport's threads. */
    AsyncBody watch(String path, Duration timeout, Consumer<byte[]> onLine, Runnable onEnd) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        HttpResponse<AsyncBody> response = start(request(path), timeout, bytes -> {
            int start = 0;
            for (int i = 0; i < bytes.length; i++) {
                if (bytes[i] == '\n') {
                    line.write(bytes, start, i - start);
                    onLine.accept(line.toByteArray());
                    line.reset();
                    start = i + 1;
                }
            }
            line.write(bytes, start, bytes.length - start);
        });
        if (!response.isSuccessful()) {
            response.body().cancel();
            throw refusal(response, "it would not start a watch on " + path);
        }
        var _ = response.body().done().whenComplete((done, failure) -> onEnd.run());
        response.body().consume();
        return response.body();
    }

    @Override
    public void close() {
        http.close();
    }

    private HttpRequest.Builder request(String path) {
        return http.newHttpRequestBuilder().uri(url + path).setHeader("Accept", JSON);
    }

    private JsonNode call(HttpRequest.Builder request, Duration timeout) throws IOException {
        long deadline = System.nanoTime() + timeout.toNanos();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        HttpResponse<AsyncBody> response = start(request, timeout, body::writeBytes);
        try {
            response.body().consume();
            await(response.body().done(), Duration.ofNanos(deadline - System.nanoTime()));
        } catch (IOException e) {
            response.body().cancel();
            throw e;
        }
        if (response.isSuccessful()) {
            return parse(body.toByteArray());
        }
        boolean hasStatus = response.headers("Content-Type").contains(JSON);
        throw refusal(
                response, hasStatus ? parse(body.toByteArray()).path("message").asText() : "no reason given");
    }

    private HttpResponse<AsyncBody> start(HttpRequest.Builder request, Duration timeout, Consumer<byte[]> onBytes)
            throws IOException {
        request.timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
        CompletableFuture<HttpResponse<AsyncBody>> head = http.consumeBytes(request.build(), (buffers, body) -> {
            for (ByteBuffer buffer : buffers) {
                byte[] bytes = new byte[buffer.remaining()];
                buffer.get(bytes);
                onBytes.accept(bytes);
            }
            body.consume();
        });
        try {
            return await(head, timeout);
        } catch (IOException e) {
            var _ = head.thenAccept(late -> late.body().cancel());
            throw e;
        }
    }

    private <T> T await(CompletableFuture<T> outcome, Duration timeout) throws IOException {
        try {
            return outcome.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new IOException("The Kubernetes API at " + url + " did not answer in time", e);
        } catch (ExecutionException e) {
            throw new IOException("The Kubernetes API at " + url + " cannot be reached: " + e.getCause(), e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for the Kubernetes API");
        }
    }

    private Refusal refusal(HttpResponse<?> response, String reason) {
        return new Refusal(
                response.code(), "The Kubernetes API at " + url + " answered " + response.code() + ": " + reason);
    }
}
