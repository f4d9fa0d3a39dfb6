/**
 * The port to the durable queue, which any thread may call. A write is a list of changes, applied
 * whole or not at all, and its future succeeds only after the sync.
 */
package io.headwater.core.queue;
