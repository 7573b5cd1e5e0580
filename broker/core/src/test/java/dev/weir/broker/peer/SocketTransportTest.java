package dev.weir.broker.peer;

import static dev.weir.broker.network.TestServer.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.network.TestServer;
import dev.weir.broker.peer.PeerTransport.RefusedException;
import dev.weir.broker.peer.PeerTransport.Service;
import dev.weir.broker.peer.message.Proof;
import dev.weir.broker.runtime.Futures;
import dev.weir.broker.runtime.Loop;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "native transport: {0}")
@ValueSource(booleans = {true, false})
class SocketTransportTest {
    private record Peer(TestServer server, BrokerInfo info, SocketTransport transport) {}

    @Parameter
    boolean nativeTransport;

    private final List<TestServer> servers = new ArrayList<>();
    private final List<String> events = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        servers.forEach(TestServer::close);
    }

    @Test
    void aLinkJoinsTheLoopsAskedForAndKeepsOrder() {
        Peer one = start(1, 10, "cluster", "secret");
        Peer two = start(2, 20, "cluster", "secret");
        for (int remoteLoop : new int[] {0, 0, 1, 1, PeerTransport.CONTROL_LOOP}) {
            events.clear();
            PeerLink link = connect(one, two.info(), remoteLoop);
            link.loop().execute(() -> {
                link.send(7, new Proof().mac(new byte[3]));
                link.send(8, new Proof().mac(new byte[3_000_000]));
            });
            eventually(() -> events.size() == 2);
            link.loop().execute(link::close);
            eventually(() -> events.size() == 4);
            String from = "on loop " + remoteLoop + " from 1/10: ";
            assertThat(events.subList(0, 2)).containsExactly(from + "type 7, 3 bytes", from + "type 8, 3000000 bytes");
            assertThat(events.subList(2, 4)).containsExactlyInAnyOrder(from + "closed", "on loop 0 from 2/20: closed");
        }
    }

    @Test
    void aStrangerWithoutTheSecretGetsNoLink() {
        Peer stranger = start(1, 10, "cluster", "a guess");
        Peer broker = start(2, 20, "cluster", "secret");
        assertThatThrownBy(() -> connect(stranger, broker.info(), 0))
                .isNotInstanceOf(RefusedException.class)
                .hasMessageContaining("closed the connection during the handshake");
        assertThat(events).isEmpty();
    }

    @Test
    void anotherRunAtTheAddressProvesThatTheOldOneIsGone() {
        Peer one = start(1, 10, "cluster", "secret");
        Peer restarted = start(2, 21, "cluster", "secret");
        assertThatThrownBy(() -> connect(one, info(2, 20, restarted.server().port()), 0))
                .isInstanceOf(RefusedException.class);
    }

    @Test
    void aBrokerOfAnotherClusterIsNotTheOneAskedFor() {
        Peer one = start(1, 10, "cluster", "secret");
        Peer foreign = start(2, 20, "another", "secret");
        assertThatThrownBy(() -> connect(one, foreign.info(), 0)).isInstanceOf(RefusedException.class);
    }

    @Test
    void aClosedPortIsARefusal() {
        Peer one = start(1, 10, "cluster", "secret");
        Peer two = start(2, 20, "cluster", "secret");
        servers.removeLast().close();
        assertThatThrownBy(() -> connect(one, two.info(), 0)).isInstanceOf(RefusedException.class);
    }

    @Test
    void silenceIsNotARefusal() {
        Peer one = start(1, 10, "cluster", "secret");
        TestServer neverAccepts = server();
        assertThatThrownBy(() -> connect(one, info(2, 20, neverAccepts.port()), 0))
                .isNotInstanceOf(RefusedException.class)
                .hasMessageContaining("did not answer");
    }

    private TestServer server() {
        servers.add(new TestServer(Map.of("network.native.transport", String.valueOf(nativeTransport))));
        return servers.getLast();
    }

    private Peer start(int id, long incarnation, String clusterId, String secret) {
        TestServer server = server();
        BrokerInfo info = info(id, incarnation, server.port());
        SocketTransport transport =
                new SocketTransport(server.platform, server.sockets, clusterId, info, () -> secret.getBytes(UTF_8));
        transport.serve(Service.REPLICATION, this::recorder);
        server.serve(key -> null, transport);
        return new Peer(server, info, transport);
    }

    private PeerLink connect(Peer from, BrokerInfo to, int remoteLoop) {
        Loop loop = from.server().platform.loops().getFirst();
        return Futures.join(from.transport().connect(to, Service.REPLICATION, loop, remoteLoop, this::recorder));
    }

    private static BrokerInfo info(int id, long incarnation, int port) {
        Endpoint endpoint = new Endpoint("PLAINTEXT", "127.0.0.1", port);
        return new BrokerInfo(id, incarnation, new UUID(0, id), null, List.of(endpoint), endpoint, 2);
    }

    private PeerLink.Listener recorder(PeerLink link) {
        return new PeerLink.Listener() {
            @Override
            public void onMessage(int type, ByteBuf body) {
                note("type " + type + ", " + Proof.read(body, link.version()).mac.length + " bytes");
            }

            @Override
            public void onClosed() {
                note("closed");
            }

            private void note(String event) {
                String thread =
                        link.loop().isCurrent() ? "on loop " + link.loop().index() : "off its loop";
                events.add(thread + " from " + link.brokerId() + "/" + link.incarnation() + ": " + event);
            }
        };
    }
}
