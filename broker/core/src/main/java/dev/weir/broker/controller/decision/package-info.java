/** The controller's decisions. They change a draft of the cluster's state, and do no I/O. */
@NullMarked
package dev.weir.broker.controller.decision;

import org.jspecify.annotations.NullMarked;
