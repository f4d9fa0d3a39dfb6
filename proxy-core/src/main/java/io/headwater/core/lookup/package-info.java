/**
 * The tables of a route's {@code lookup}. A file is read whole by the thread that loads the config,
 * and any thread may then search its table, which never changes.
 */
package io.headwater.core.lookup;
