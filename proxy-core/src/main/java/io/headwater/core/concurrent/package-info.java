/**
 * Threads and futures for blocking work that must stay off the event loops. Any thread may call
 * these classes. A pool's queue is bounded, and the pool rejects a task when the queue is full.
 */
package io.headwater.core.concurrent;
