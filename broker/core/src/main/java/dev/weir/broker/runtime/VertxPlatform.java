package dev.weir.broker.runtime;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.impl.VertxInternal;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;

/**
 * Real threads and time. The broker has a Vert.x instance to itself, so that HTTP and the store's client never share
 * a loop with records. A task that throws has broken an invariant, and halts the broker.
 */
public final class VertxPlatform implements Platform, AutoCloseable {
    private static final int PAGE_BYTES = 8192;
    private static final int CHUNK_ORDER = 10; // 8 MB chunks, so that a fetch's buffers come from the pool
    private static final long IDLE_WORKER_SECONDS = 60;
    private static final long CLOSE_SECONDS = 10;

    private final VertxInternal vertx;
    private final List<NettyLoop> nettyLoops;
    private final List<Loop> loops;
    private final NettyLoop controlLoop;
    private final PooledByteBufAllocator allocator;
    private final RandomGenerator random = new SecureRandom();
    private final List<ThreadPoolExecutor> pools = new CopyOnWriteArrayList<>();
    private final BiConsumer<String, Throwable> onHalt;

    /** @param onHalt ends the process, or in a test whatever stands for it */
    public VertxPlatform(int loopCount, boolean nativeTransport, BiConsumer<String, Throwable> onHalt) {
        this.onHalt = onHalt;
        this.vertx = (VertxInternal) Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(loopCount + 1)
                .setPreferNativeTransport(nativeTransport)
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
        List<NettyLoop> all = new ArrayList<>();
        for (EventExecutor executor : vertx.nettyEventLoopGroup()) {
            int index = all.size() < loopCount ? all.size() : -1;
            all.add(new NettyLoop(index, (EventLoop) executor, this::guarded));
        }
        this.controlLoop = all.removeLast();
        this.nettyLoops = List.copyOf(all);
        this.loops = List.copyOf(all);
        this.allocator = new PooledByteBufAllocator(
                true,
                0,
                loopCount + 1,
                PAGE_BYTES,
                CHUNK_ORDER,
                PooledByteBufAllocator.defaultSmallCacheSize(),
                PooledByteBufAllocator.defaultNormalCacheSize(),
                false);
    }

    public VertxInternal vertx() {
        return vertx;
    }

    /** The loop with this {@link Loop#index()}. The control loop's is -1. */
    public NettyLoop loop(int index) {
        return index < 0 ? controlLoop : nettyLoops.get(index);
    }

    @Override
    public Clock clock() {
        return Clock.SYSTEM;
    }

    @Override
    public List<Loop> loops() {
        return loops;
    }

    @Override
    public Loop controlLoop() {
        return controlLoop;
    }

    @Override
    public Executor workers(String name, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads,
                threads,
                IDLE_WORKER_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                new DefaultThreadFactory("weir-" + name, true),
                new ThreadPoolExecutor.DiscardPolicy());
        pool.allowCoreThreadTimeOut(true);
        pools.add(pool);
        return task -> pool.execute(guarded(task));
    }

    @Override
    public ByteBufAllocator allocator() {
        return allocator;
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public void halt(String reason, Throwable cause) {
        onHalt.accept(reason, cause);
    }

    /** Closes every socket and ends every thread. Workers are not interrupted, which would close their files. */
    @Override
    public void close() {
        Futures.join(vertx.close());
        pools.forEach(ThreadPoolExecutor::shutdown);
        try {
            for (ThreadPoolExecutor pool : pools) {
                pool.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Runnable guarded(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                halt("A task failed on " + Thread.currentThread().getName(), e);
            }
        };
    }
}
