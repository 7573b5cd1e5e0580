package dev.weir.server;

import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.prometheus.client.exporter.common.TextFormat;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.Writer;

/**
 * Serves {@code /q/metrics} in chunks, from a worker thread. It comes before Quarkus's own route, which builds the
 * whole answer as one string, and so lengthens the collector's pauses on a broker with many partitions.
 */
@Singleton
final class MetricsRoute {
    private final PrometheusMeterRegistry registry;

    MetricsRoute(PrometheusMeterRegistry registry) {
        this.registry = registry;
    }

    void addTo(@Observes Router router) {
        router.get("/q/metrics").order(-1).blockingHandler(this::serve, false);
    }

    private void serve(RoutingContext exchange) {
        String contentType = TextFormat.chooseContentType(exchange.request().getHeader(HttpHeaders.ACCEPT));
        HttpServerResponse response =
                exchange.response().setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, contentType);
        ChunkWriter writer = new ChunkWriter(response);
        try {
            registry.scrape(writer, contentType);
            writer.close();
        } catch (IOException e) {
            exchange.fail(e);
        }
    }

    /** Takes no lock, unlike the JDK's writers, and ends chunks only at line ends, so never inside a character. */
    private static final class ChunkWriter extends Writer {
        private static final int CHUNK_CHARS = 32 << 10;

        private final HttpServerResponse response;
        private final StringBuilder chunk = new StringBuilder();

        ChunkWriter(HttpServerResponse response) {
            this.response = response;
        }

        @Override
        public void write(int character) {
            chunk.append((char) character);
            if (character == '\n' && chunk.length() >= CHUNK_CHARS) {
                flush();
            }
        }

        @Override
        public void write(String text) {
            chunk.append(text);
        }

        @Override
        public void write(char[] text, int offset, int length) {
            chunk.append(text, offset, length);
        }

        @Override
        public void flush() {
            response.write(chunk.toString());
            chunk.setLength(0);
        }

        @Override
        public void close() {
            response.end(chunk.toString());
        }
    }
}
