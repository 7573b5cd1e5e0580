/** The metadata store that is a folder, shared without locks by the brokers of one machine. */
@NullMarked
package dev.weir.broker.metadata.directory;

import org.jspecify.annotations.NullMarked;
