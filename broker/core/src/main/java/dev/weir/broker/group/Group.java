package dev.weir.broker.group;

/** A group's two halves, which know nothing of each other. It belongs to the shard's loop. */
record Group(String id, ClassicGroup classic, GroupOffsets offsets) {
    Membership members() {
        return classic;
    }
}
