/** Clients' requests to change the cluster, each turned into decisions and an answer with Kafka's error codes. */
@NullMarked
package dev.weir.broker.controller.admin;

import org.jspecify.annotations.NullMarked;
