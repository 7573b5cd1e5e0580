package dev.weir.broker.network;

import dev.weir.broker.runtime.StartupException;
import dev.weir.broker.runtime.VertxPlatform;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** A bound port. Binding comes early, to find a busy port at once; callers queue in the kernel until it accepts. */
public final class ServerPort implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(ServerPort.class);

    private final Channel channel;

    /** Blocks until the port is bound. An empty host means every address. */
    public ServerPort(VertxPlatform platform, String host, int port) {
        InetSocketAddress address = host.isEmpty() ? new InetSocketAddress(port) : new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new StartupException("Cannot listen on " + host + ":" + port + ": there is no such host");
        }
        channel = platform.vertx().transport().serverChannelFactory(false).newChannel();
        channel.config().setAutoRead(false).setOption(ChannelOption.SO_REUSEADDR, true);
        platform.vertx().getAcceptorEventLoopGroup().register(channel).syncUninterruptibly();
        ChannelFuture bound = channel.bind(address).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            String reason = String.valueOf(bound.cause().getMessage()).replaceFirst(".*: ", "");
            throw new StartupException("Cannot listen on " + host + ":" + port + ": " + reason, bound.cause());
        }
    }

    public int port() {
        return ((InetSocketAddress) channel.localAddress()).getPort();
    }

    public void accept(Consumer<Channel> acceptor) {
        channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object socket) {
                acceptor.accept((Channel) socket);
            }

            @Override
            public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                // Most likely there are no file descriptors left, and trying again at once would spin.
                LOG.warnf("Not accepting connections for a second: %s", cause.getMessage());
                channel.config().setAutoRead(false);
                var _ = context.executor().schedule(() -> channel.config().setAutoRead(true), 1, TimeUnit.SECONDS);
            }
        });
        channel.config().setAutoRead(true);
    }

    @Override
    public void close() {
        channel.close().awaitUninterruptibly();
    }
}
