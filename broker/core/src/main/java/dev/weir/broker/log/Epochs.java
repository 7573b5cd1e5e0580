package dev.weir.broker.log;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;

/** The offset at which each leader epoch in a log begins. It belongs to the log's loop. */
final class Epochs {
    static final int NONE = -1;

    private record Start(int epoch, long offset) {}

    private final List<Start> starts = new ArrayList<>(1);

    void read(ByteBuf in) {
        for (int left = in.readInt(); left > 0; left--) {
            starts.add(new Start(in.readInt(), in.readLong()));
        }
    }

    void write(ByteBuf out) {
        out.writeInt(starts.size());
        starts.forEach(start -> out.writeInt(start.epoch()).writeLong(start.offset()));
    }

    int last() {
        return starts.isEmpty() ? NONE : starts.getLast().epoch();
    }

    void record(int epoch, long baseOffset) {
        if (epoch > last()) {
            starts.add(new Start(epoch, baseOffset));
        }
    }

    int at(long offset) {
        for (int index = starts.size() - 1; index >= 0; index--) {
            if (starts.get(index).offset() <= offset) {
                return starts.get(index).epoch();
            }
        }
        return NONE;
    }

    EpochEnd endOf(int epoch, long logEndOffset) {
        long endOffset = logEndOffset;
        for (Start start : starts.reversed()) {
            if (start.epoch() <= epoch) {
                return new EpochEnd(start.epoch(), endOffset);
            }
            endOffset = start.offset();
        }
        return epoch < 0 ? EpochEnd.UNKNOWN : new EpochEnd(epoch, endOffset);
    }

    void dropFrom(long offset) {
        starts.removeIf(start -> start.offset() >= offset);
    }

    /** Keeps the last epoch even if none of its records are left, because elections compare it. */
    void dropEndingBy(long offset) {
        int dropped = 0;
        while (dropped + 1 < starts.size() && starts.get(dropped + 1).offset() <= offset) {
            dropped++;
        }
        starts.subList(0, dropped).clear();
    }
}
