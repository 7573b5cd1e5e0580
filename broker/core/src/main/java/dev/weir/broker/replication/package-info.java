/** The replicas that this broker hosts, as leader or follower. */
@NullMarked
package dev.weir.broker.replication;

import org.jspecify.annotations.NullMarked;
