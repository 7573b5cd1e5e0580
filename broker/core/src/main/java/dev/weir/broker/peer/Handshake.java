package dev.weir.broker.peer;

import dev.weir.broker.network.FramedChannel;
import dev.weir.broker.peer.message.Challenge;
import dev.weir.broker.peer.message.Proof;
import dev.weir.protocol.Message;
import dev.weir.protocol.MessageWriter;
import dev.weir.protocol.Messages;
import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.random.RandomGenerator;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * How two brokers prove to each other that they know the cluster's secret, without sending it.
 *
 * <pre>
 * dialler                        acceptor
 *    marker, Hello (nonce)  ->
 *                           <-   Challenge (version, nonce), or a refusal
 *    Proof                  ->
 *                           <-   Proof
 * </pre>
 *
 * Each proof is an HMAC over its sender's role, the hello and the challenge. The acceptor proves itself last, so a
 * stranger gets nothing that depends on the secret. The handshake's own layout only ever gains tagged fields.
 */
final class Handshake {
    /** No Kafka API has a negative key. */
    static final short MARKER = (short) 0xD7E1;

    static final short LOWEST_VERSION = 0;
    static final short HIGHEST_VERSION = 0;
    static final short LAYOUT = 0;
    static final int MAX_FRAME_BYTES = 1024;
    static final int TIMEOUT_MS = 3000;

    private static final String ALGORITHM = "HmacSHA256";
    private static final int NONCE_BYTES = 16;

    enum Role {
        DIALLER,
        ACCEPTOR
    }

    private final byte[] secret;
    private final byte[] hello;
    private final byte[] challenge;

    /** Takes the two messages as they were sent, with any fields that this version cannot read. */
    Handshake(byte[] secret, byte[] hello, byte[] challenge) {
        this.secret = secret;
        this.hello = hello;
        this.challenge = challenge;
    }

    static byte[] nonce(RandomGenerator random) {
        byte[] nonce = new byte[NONCE_BYTES];
        random.nextBytes(nonce);
        return nonce;
    }

    static byte[] bytesOf(Message message) {
        return Messages.toBytes(message, LAYOUT);
    }

    static void send(FramedChannel channel, Message message) {
        MessageWriter out = channel.out();
        out.beginFrame();
        message.write(out, LAYOUT);
        out.endFrame();
    }

    static void refuse(FramedChannel channel, String reason, boolean wrongBroker) {
        send(channel, new Challenge().refusal(reason).wrongBroker(wrongBroker));
        channel.closeWhenSent();
    }

    Proof proof(Role role) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret, ALGORITHM));
            mac.update(role.name().getBytes(StandardCharsets.US_ASCII));
            mac.update(hello);
            return new Proof().mac(mac.doFinal(challenge));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has " + ALGORITHM, e);
        }
    }

    boolean proves(Role role, ByteBuf frame) {
        return MessageDigest.isEqual(proof(role).mac, Proof.read(frame, LAYOUT).mac);
    }
}
