package dev.weir.client.admin;

import dev.weir.protocol.TopicPartition;
import java.util.Map;

/**
 * A broker's data folder.
 *
 * @param totalBytes the size of its disk, or -1 if the broker does not say
 * @param usableBytes the room left there, or -1
 */
public record LogDir(String path, long totalBytes, long usableBytes, Map<TopicPartition, Long> bytesByPartition) {}
