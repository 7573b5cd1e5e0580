/** The APIs that read a log: Fetch with its sessions, ListOffsets and OffsetForLeaderEpoch. */
@NullMarked
package dev.weir.broker.api.fetch;

import org.jspecify.annotations.NullMarked;
