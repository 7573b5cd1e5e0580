package dev.weir.broker.disk;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/** A simulated file's bytes: what readers see, what is synced, and the steps between. The disk's lock guards it. */
final class SimulatedContent {
    private static final int PAGE_BYTES = 4096;
    private static final int SECTOR_BYTES = 512;
    private static final byte[] ZEROS = new byte[PAGE_BYTES];
    private static final double[] SURVIVAL_RATES = {0, 0, 0.5, 0.9, 0.99, 1};

    private sealed interface Step {}

    @SuppressWarnings("ArrayRecordComponent") // never compared, and never changed
    private record PageWritten(long page, byte[] bytes, long fileSize) implements Step {}

    private record Truncated(long fileSize) implements Step {}

    private Image live = new Image();
    private final Image synced = new Image();
    private final List<Step> unsynced = new ArrayList<>();

    long size() {
        return live.size;
    }

    int read(ByteBuffer into, long position) {
        int total = Math.clamp(live.size - position, 0, into.remaining());
        for (long at = position; at < position + total; ) {
            int within = (int) (at % PAGE_BYTES);
            int bytes = (int) Math.min(PAGE_BYTES - within, position + total - at);
            into.put(live.page(at / PAGE_BYTES), within, bytes);
            at += bytes;
        }
        return total;
    }

    void write(ByteBuffer from, long position) {
        for (long at = position; from.hasRemaining(); ) {
            long index = at / PAGE_BYTES;
            int within = (int) (at % PAGE_BYTES);
            int bytes = Math.min(PAGE_BYTES - within, from.remaining());
            byte[] page = live.page(index).clone();
            from.get(page, within, bytes);
            at += bytes;
            step(new PageWritten(index, Arrays.equals(page, ZEROS) ? ZEROS : page, Math.max(live.size, at)));
        }
    }

    void truncate(long size) {
        if (size < live.size) {
            step(new Truncated(size));
        }
    }

    private void step(Step step) {
        live.apply(step);
        unsynced.add(step);
    }

    void sync() {
        unsynced.forEach(synced::apply);
        unsynced.clear();
    }

    /** Each unsynced sector, and each change of size, survives or not by itself. */
    void losePower(RandomGenerator random) {
        if (unsynced.isEmpty()) {
            return;
        }
        double rate = SURVIVAL_RATES[random.nextInt(SURVIVAL_RATES.length)];
        for (Step step : unsynced) {
            if (step instanceof PageWritten written) {
                byte[] page = synced.page(written.page()).clone();
                for (int at = 0; at < PAGE_BYTES; at += SECTOR_BYTES) {
                    if (random.nextDouble() < rate) {
                        System.arraycopy(written.bytes(), at, page, at, SECTOR_BYTES);
                    }
                }
                synced.apply(
                        new PageWritten(written.page(), page, random.nextDouble() < rate ? written.fileSize() : 0));
            } else if (random.nextDouble() < rate) {
                synced.apply(step);
            }
        }
        unsynced.clear();
        synced.apply(new Truncated(synced.size));
        live = new Image();
        live.pages.putAll(synced.pages);
        live.size = synced.size;
    }

    /** Pages never change once they are here, so images share them. */
    private static final class Image {
        final TreeMap<Long, byte[]> pages = new TreeMap<>();
        long size;

        byte[] page(long index) {
            return pages.getOrDefault(index, ZEROS);
        }

        void apply(Step step) {
            switch (step) {
                case PageWritten(long page, byte[] bytes, long fileSize) -> {
                    pages.put(page, bytes);
                    size = Math.max(size, fileSize);
                }
                case Truncated(long fileSize) -> {
                    long last = fileSize / PAGE_BYTES;
                    byte[] page = page(last).clone();
                    Arrays.fill(page, (int) (fileSize % PAGE_BYTES), PAGE_BYTES, (byte) 0);
                    pages.tailMap(last).clear();
                    pages.put(last, page);
                    size = fileSize;
                }
            }
        }
    }
}
