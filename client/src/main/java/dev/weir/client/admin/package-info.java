/** Manages a cluster: topics, settings, groups, log folders, elections, and the moving of replicas. */
@NullMarked
package dev.weir.client.admin;

import org.jspecify.annotations.NullMarked;
