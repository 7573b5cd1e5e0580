package dev.weir.broker.network;

import static dev.weir.broker.network.TestServer.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.disk.FileRange;
import dev.weir.broker.disk.LocalDisk;
import dev.weir.broker.runtime.Backpressure;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.MessageWriter;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.FindCoordinatorResponse;
import dev.weir.protocol.message.HeartbeatResponse;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "native transport: {0}")
@ValueSource(booleans = {true, false})
class ClientConnectionTest {
    private static final ApiKey PIPELINED = ApiKey.HEARTBEAT;
    private static final ApiKey ALONE = ApiKey.LEAVE_GROUP;
    private static final int MORE_THAN_A_SOCKET_HOLDS = 256 << 20;
    private static final String HELD_IN = "weir_network_buffer_bytes[in]";
    private static final String RECEIVED = "weir_network_received_bytes_total[]";

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Started(byte[] body, Caller caller, Promise<Response> answer, AtomicBoolean hungUp) {
        void finish() {
            answer.complete(new HeartbeatResponse());
        }
    }

    private record WatchedRange(DiskFile file, CompletableFuture<Runnable> endSend, AtomicInteger releases)
            implements FileRange {
        @Override
        public long position() {
            return 0;
        }

        @Override
        public int sizeInBytes() {
            return MORE_THAN_A_SOCKET_HOLDS;
        }

        @Override
        public void onRevoked(Runnable task) {
            endSend.complete(task);
        }

        @Override
        public void release() {
            releases.incrementAndGet();
        }

        Response asAnswer() {
            return new Response() {
                @Override
                public ApiKey apiKey() {
                    return PIPELINED;
                }

                @Override
                public void write(MessageWriter out, short version) {
                    out.writeRecords(WatchedRange.this, false, false);
                }
            };
        }
    }

    @Parameter
    boolean nativeTransport;

    private final BlockingQueue<Started> started = new LinkedBlockingQueue<>();
    private final MemoryBudget admission = new MemoryBudget(1);
    private final List<Socket> clients = new ArrayList<>();
    private TestServer server;

    @AfterEach
    void stop() throws IOException {
        for (Socket client : clients) {
            client.close();
        }
        try (TestServer stopping = server) {
            eventually(() -> stopping.metric(HELD_IN) == 0);
        }
    }

    @Test
    void answersLeaveInTheOrderOfTheirRequests() throws Exception {
        Socket client = connect(Map.of());
        send(client, request(PIPELINED, 1, 0), request(PIPELINED, 2, 0), request(PIPELINED, 3, 0));
        List<Started> all = List.of(next(), next(), next());
        all.reversed().forEach(Started::finish);
        assertThat(List.of(answer(client), answer(client), answer(client))).containsExactly(1, 2, 3);
    }

    @Test
    void aRequestThatIsNotPipelinedRunsAlone() throws Exception {
        Socket client = connect(Map.of());
        send(client, request(PIPELINED, 1, 0), request(ALONE, 2, 0), request(PIPELINED, 3, 0));
        for (int id = 1; id <= 3; id++) {
            Started only = next();
            awaitRound(only.caller());
            assertThat(started).isEmpty();
            only.finish();
            assertThat(answer(client)).isEqualTo(id);
        }
    }

    @Test
    void framesArriveWholeHoweverTheyAreCut() throws Exception {
        Socket client = connect(Map.of());
        Random random = new Random(1);
        for (int id = 0; id < 60; id++) {
            byte[] frame = request(PIPELINED, id, random.nextInt(1 << random.nextInt(1, 23)));
            long receivedBefore = server.metric(RECEIVED);
            for (int sent = 0; sent < frame.length; ) {
                int piece = Math.min(frame.length - sent, 1 + random.nextInt(1 << random.nextInt(1, 23)));
                client.getOutputStream().write(frame, sent, piece);
                sent += piece;
                long expected = receivedBefore + sent;
                eventually(() -> server.metric(RECEIVED) == expected);
            }
            Started request = next();
            assertThat(request.body()).isEqualTo(Arrays.copyOfRange(frame, 14, frame.length));
            request.finish();
            assertThat(answer(client)).isEqualTo(id);
        }
    }

    @Test
    void aFrameThatOnlyClaimsToBeLargeTakesNoMoreThanItSent() throws Exception {
        Socket client = connect(Map.of());
        send(client, ByteBuffer.allocate(1000).putInt(100_000_000).array());
        eventually(() -> server.metric(HELD_IN) >= 1000);
        assertThat(server.metric(HELD_IN)).isLessThanOrEqualTo(2000);
    }

    @Test
    void largeFramesThatTogetherExceedTheBudgetAllGetThrough() throws Exception {
        connect(Map.of("queued.max.request.bytes", String.valueOf(1 << 20)));
        try (ExecutorService senders = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int id = 0; id < 8; id++) {
                Socket client = connect();
                byte[] frame = request(PIPELINED, id, 6 << 20);
                senders.execute(() -> send(client, frame));
            }
            for (int id = 0; id < 8; id++) {
                assertThat(next().body()).hasSize(6 << 20);
            }
        }
    }

    @Test
    void smallRequestsGoOnWhileHalfSentFramesHoldTheBudget() throws Exception {
        Socket hoarder = connect(Map.of("queued.max.request.bytes", String.valueOf(1 << 20)));
        send(hoarder, Arrays.copyOf(request(PIPELINED, 1, 4 << 20), 2 << 20));
        eventually(() -> server.metric(HELD_IN) >= 2 << 20);
        Socket client = connect();
        send(client, request(PIPELINED, 7, 100));
        next().finish();
        assertThat(answer(client)).isEqualTo(7);
    }

    @Test
    void aBadRequestClosesTheConnectionAfterTheAnswersOwed() throws Exception {
        connect(Map.of());
        byte[] oversized = ByteBuffer.allocate(4).putInt(Integer.MAX_VALUE).array();
        byte[] negative = ByteBuffer.allocate(4).putInt(-1).array();
        byte[] empty = new byte[4];
        byte[] unknownApi = request(ApiKey.METADATA, 2, 0);
        byte[] unknownVersion = request(PIPELINED, 2, 0);
        unknownVersion[7] = 99;
        for (byte[] bad : List.of(oversized, negative, empty, unknownApi, unknownVersion)) {
            Socket client = connect();
            send(client, request(PIPELINED, 1, 0), bad);
            next().finish();
            assertThat(answer(client)).isEqualTo(1);
            assertClosed(client);
        }
        assertThat(started).isEmpty();
    }

    @Test
    void nothingIsAnsweredAfterAFailedRequest() throws Exception {
        Socket client = connect(Map.of());
        send(client, request(PIPELINED, 1, 0), request(PIPELINED, 2, 0));
        Started first = next();
        next().finish();
        first.answer().fail(new BadRequestException("for the test"));
        assertClosed(client);
    }

    @Test
    void aRequestWithoutAnAnswerHoldsNothingUp() throws Exception {
        Socket client = connect(Map.of());
        send(client, request(PIPELINED, 1, 0), request(PIPELINED, 2, 0));
        next().answer().complete(null);
        next().finish();
        assertThat(answer(client)).isEqualTo(2);
    }

    @Test
    void requestsHeldBackForMemoryAreServedEvenIfTheClientHasLeft() throws Exception {
        admission.take(1);
        Socket client = connect(Map.of());
        send(client, request(PIPELINED, 1, 10), request(PIPELINED, 2, 20));
        client.close();
        eventually(() -> server.metric(HELD_IN) > 0);
        assertThat(started).isEmpty();
        admission.giveBack(1);
        assertThat(next().body()).hasSize(10);
        assertThat(next().body()).hasSize(20);
    }

    @Test
    void aWaitingRequestLearnsThatItsClientLeft() throws Exception {
        Socket client = connect(Map.of());
        send(client, request(ALONE, 1, 0));
        Started waiting = next();
        client.close();
        eventually(waiting.hungUp()::get);
    }

    @Test
    void anIdleConnectionIsClosedButNotOneThatAwaitsAnAnswer() throws Exception {
        Socket waiting = connect(Map.of("connections.max.idle.ms", "1000"));
        send(waiting, request(ALONE, 1, 0));
        Started request = next();
        assertClosed(connect());
        request.finish();
        assertThat(answer(waiting)).isEqualTo(1);
    }

    @Test
    void aRequestThatStartsAfterItsClientLeftDoesNotWait() throws Exception {
        Socket client = connect(Map.of());
        send(client, request(ALONE, 1, 0), request(ALONE, 2, 0), request(ALONE, 3, 0));
        resetThenAnswer(next(), client);
        for (int id = 2; id <= 3; id++) {
            Started late = next();
            eventually(late.hungUp()::get);
            late.finish();
        }
    }

    @Test
    void aLongPollDoesNotKeepWhatWasSentBehindItInMemory() throws Exception {
        Socket client = connect(Map.of("connections.max.idle.ms", "1000"));
        send(client, request(ALONE, 1, 0), request(ALONE, 2, 100_000));
        Started poll = next();
        eventually(poll.hungUp()::get);
        poll.finish();
        assertThat(answer(client)).isEqualTo(1);
        assertThat(next().body()).hasSize(100_000);
    }

    @Test
    void anAnswerThatCannotBeEncodedClosesTheConnectionAfterThoseBeforeIt() throws Exception {
        Socket client = connect(Map.of());
        send(client, request(PIPELINED, 1, 0), request(PIPELINED, 2, 0), request(PIPELINED, 3, 0));
        Started first = next();
        Started second = next();
        next().finish();
        second.answer().complete(new FindCoordinatorResponse().host("x".repeat(Short.MAX_VALUE + 1)));
        first.finish();
        assertThat(answer(client)).isEqualTo(1);
        assertClosed(client);
    }

    @Test
    void revokingARangeEndsItsSendAndReleasesIt(@TempDir Path folder) throws Exception {
        Socket client = connect(Map.of());
        try (DiskFile file = new LocalDisk(false).create(folder.resolve("records"))) {
            file.write(ByteBuffer.allocate(1), MORE_THAN_A_SOCKET_HOLDS - 1);
            WatchedRange range = new WatchedRange(file, new CompletableFuture<>(), new AtomicInteger());
            send(client, request(PIPELINED, 1, 0));
            next().answer().complete(range.asAnswer());
            DataInputStream in = new DataInputStream(client.getInputStream());
            assertThat(in.readInt()).isGreaterThan(MORE_THAN_A_SOCKET_HOLDS);
            assertThat(range.releases()).hasValue(0);

            range.endSend().get().run();

            eventually(() -> range.releases().get() == 1);
            assertThat(in.transferTo(OutputStream.nullOutputStream())).isLessThan(MORE_THAN_A_SOCKET_HOLDS);
            assertThat(file.size()).as("the file, still open").isEqualTo(MORE_THAN_A_SOCKET_HOLDS);
        }
    }

    /** A socket that is not being read shows that it is gone only when an answer is written to it. */
    private static void resetThenAnswer(Started inProgress, Socket client) throws IOException {
        client.setSoLinger(true, 0);
        client.close();
        inProgress.finish();
    }

    @Test
    void anIdleLimitOfMinusOneKeepsConnections() throws Exception {
        Socket client = connect(Map.of("connections.max.idle.ms", "-1"));
        for (int id = 0; id < 50; id++) {
            send(client, request(ALONE, id, 0));
            next().finish();
            assertThat(answer(client)).isEqualTo(id);
        }
    }

    @Test
    void clientsPastTheLimitAreDisconnectedUntilOneLeaves() throws Exception {
        Socket first = connect(Map.of("max.connections", "1"));
        send(first, request(ALONE, 1, 0));
        Started waiting = next();
        Socket asking = connect();
        send(asking, request(ALONE, 2, 0));
        assertClosed(asking);
        assertClosed(connect());
        assertThat(started).isEmpty();

        first.close();
        eventually(waiting.hungUp()::get);
        eventually(() -> server.metric("weir_connections[]") == 0);
        send(connect(), request(ALONE, 3, 7));
        assertThat(next().body()).hasSize(7);
    }

    @Test
    void aTrickleDoesNotKeepOtherLargeRequestsWaitingForEver() throws Exception {
        Socket slow =
                connect(Map.of("queued.max.request.bytes", String.valueOf(1 << 20), "connections.max.idle.ms", "1000"));
        send(slow, Arrays.copyOf(request(PIPELINED, 1, 16 << 20), 6 << 20));
        eventually(() -> {
            try {
                slow.getOutputStream().write(0);
                return false;
            } catch (IOException closed) {
                return true;
            }
        });
        send(connect(), request(PIPELINED, 2, 4 << 20));
        assertThat(next().body()).hasSize(4 << 20);
    }

    private Socket connect(Map<String, String> extraSettings) throws IOException {
        Map<String, String> settings = new HashMap<>(extraSettings);
        settings.put("network.native.transport", String.valueOf(nativeTransport));
        server = new TestServer(settings);
        server.serve(
                key -> key == PIPELINED.id() ? route(PIPELINED) : key == ALONE.id() ? route(ALONE) : null,
                new Takeover() {
                    @Override
                    public short marker() {
                        return -2;
                    }

                    @Override
                    public void adopt(FramedChannel channel, ByteBuf firstFrame) {
                        channel.close();
                    }
                });
        return connect();
    }

    private Socket connect() throws IOException {
        Socket client = new Socket(InetAddress.getLoopbackAddress(), server.port());
        client.setSoTimeout(30_000);
        client.setTcpNoDelay(true);
        clients.add(client);
        return client;
    }

    private Route route(ApiKey key) {
        return new Route() {
            @Override
            public ApiKey key() {
                return key;
            }

            @Override
            public boolean pipelined() {
                return key == PIPELINED;
            }

            @Override
            public Backpressure admission() {
                return admission;
            }

            @Override
            public Future<Response> start(ByteBuf body, Caller caller) {
                Started request =
                        new Started(ByteBufUtil.getBytes(body), caller, Promise.promise(), new AtomicBoolean());
                caller.onHangUp(() -> request.hungUp().set(true));
                started.add(request);
                return request.answer().future();
            }
        };
    }

    private Started next() throws InterruptedException {
        Started request = started.poll(30, TimeUnit.SECONDS);
        assertThat(request).as("a started request").isNotNull();
        return request;
    }

    private static void awaitRound(Caller caller) {
        AtomicBoolean ran = new AtomicBoolean();
        caller.loop().execute(() -> ran.set(true));
        eventually(ran::get);
    }

    private static byte[] request(ApiKey key, int correlationId, int bodyBytes) {
        byte[] body = new byte[bodyBytes];
        new Random(correlationId).nextBytes(body);
        return ByteBuffer.allocate(14 + bodyBytes)
                .putInt(10 + bodyBytes)
                .putShort(key.id())
                .putShort((short) 0)
                .putInt(correlationId)
                .putShort((short) -1)
                .put(body)
                .array();
    }

    private static void send(Socket client, byte[]... frames) {
        ByteBuffer all = ByteBuffer.allocate(
                Arrays.stream(frames).mapToInt(frame -> frame.length).sum());
        Arrays.stream(frames).forEach(all::put);
        try {
            client.getOutputStream().write(all.array());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The correlation id of the next answer. */
    private static int answer(Socket client) throws IOException {
        DataInputStream in = new DataInputStream(client.getInputStream());
        return ByteBuffer.wrap(in.readNBytes(in.readInt())).getInt();
    }

    private static void assertClosed(Socket client) throws IOException {
        try {
            assertThat(client.getInputStream().read()).isEqualTo(-1);
        } catch (SocketException reset) {
            assertThat(reset).hasMessageContaining("reset");
        }
    }
}
