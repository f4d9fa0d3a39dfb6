/**
 * Divides a table's records among its lanes, and orders waiting lanes by priority, on the
 * forwarder's event loop. No two lanes have the same record in flight, and no priority starves.
 */
package io.headwater.core.forward.priority;
