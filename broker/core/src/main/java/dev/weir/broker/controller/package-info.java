/** Membership, and the one broker that decides topics, leaders and in-sync replicas. */
@NullMarked
package dev.weir.broker.controller;

import org.jspecify.annotations.NullMarked;
