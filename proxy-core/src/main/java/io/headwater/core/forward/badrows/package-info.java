/**
 * Finds the bad row when a destination rejects a whole stream for it. Rows are scanned on the
 * forwarder's worker, and the rest runs on its event loop. What rows look like only guides the
 * search: a row becomes a dead letter only after it was rejected alone.
 */
package io.headwater.core.forward.badrows;
