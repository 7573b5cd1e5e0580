package dev.weir.broker.group;

import dev.weir.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.weir.protocol.message.ListGroupsResponse.ListedGroup;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the rest of the coordinator knows of a group's members, whichever protocol they speak. */
interface Membership {
    int size();

    /** True if there is no member, and nobody on the way to becoming one. */
    boolean isUnused();

    /** When the last member left, or -1 if there are members or never were any. */
    long emptySinceMs();

    /** The rebalances that this coordinator has seen completed. */
    long rebalances();

    /** Throws unless the sender may commit offsets now. */
    void admitCommit(String memberId, @Nullable String instanceId, int generation);

    /** False while there are members that are not consumers, whose metadata means nothing to the broker. */
    boolean hasOnlyConsumers();

    /** Tells the topics that members may be reading. In doubt, that is every topic. */
    Predicate<String> subscriptions();

    ListedGroup summary();

    DescribedGroup describe();

    /** Stops every timer, and sends whoever waits for an answer to look for the coordinator. */
    void close();
}
