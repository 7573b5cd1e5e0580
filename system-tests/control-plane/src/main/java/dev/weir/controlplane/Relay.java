package dev.weir.controlplane;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** Passes bytes to and from a loopback port, and loses some on request. */
public final class Relay implements AutoCloseable {
    private static final int OPENING_BYTES = 1024;

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Link> links = new CopyOnWriteArrayList<>();
    private final AtomicBoolean cutNextAnswer = new AtomicBoolean();
    private final AtomicBoolean stallNextLongAnswer = new AtomicBoolean();

    public Relay(int target) throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    join(listener.accept(), target);
                }
            } catch (IOException e) {
                links.forEach(Link::close);
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The first bytes that each client has sent. */
    public List<byte[]> openings() {
        return links.stream().map(link -> link.opening.toByteArray()).toList();
    }

    /** Open connections hear nothing more until they send something, which a watch never does. */
    public void stallWatches() {
        links.forEach(link -> link.silent = true);
    }

    /** The next connection on which the server speaks is closed instead. */
    public void cutNextAnswer() {
        cutNextAnswer.set(true);
    }

    /** The next answer of over 100 KB stops there, with its connection left open. */
    public void stallNextLongAnswer() {
        stallNextLongAnswer.set(true);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void join(Socket client, int target) throws IOException {
        try {
            Link link = new Link(client, new Socket(InetAddress.getLoopbackAddress(), target));
            links.add(link);
            Thread.startVirtualThread(() -> link.pump(link.client, link.server));
            Thread.startVirtualThread(() -> link.pump(link.server, link.client));
        } catch (IOException targetIsDown) {
            client.close();
        }
    }

    private final class Link {
        private final ByteArrayOutputStream opening = new ByteArrayOutputStream();
        private final Socket client;
        private final Socket server;
        private volatile boolean silent;
        private volatile long answerBytes;

        Link(Socket client, Socket server) throws IOException {
            this.client = client;
            this.server = server;
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
        }

        void pump(Socket from, Socket to) {
            byte[] buffer = new byte[16 * 1024];
            try (from;
                    to) {
                for (int bytes; (bytes = from.getInputStream().read(buffer)) >= 0; ) {
                    if (from.equals(client)) {
                        opening.write(buffer, 0, Math.min(bytes, OPENING_BYTES - opening.size()));
                        silent = false;
                        answerBytes = 0;
                    } else if (cutNextAnswer.compareAndSet(true, false)) {
                        return;
                    } else {
                        long total = answerBytes + bytes;
                        answerBytes = total;
                        if (total > 100_000 && stallNextLongAnswer.compareAndSet(true, false)) {
                            silent = true;
                        }
                    }
                    if (!silent) {
                        to.getOutputStream().write(buffer, 0, bytes);
                    }
                }
            } catch (IOException e) {
                close();
            }
        }

        void close() {
            try {
                client.close();
                server.close();
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }
    }
}
