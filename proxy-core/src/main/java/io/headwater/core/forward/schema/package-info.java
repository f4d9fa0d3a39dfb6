/**
 * Keeps the schemas of a destination's tables, and decides when one is read again. {@code
 * SchemaCache} is thread-safe, and the rest runs on the forwarder's event loop. A misfit is judged
 * by a schema that is newer than itself, or a read follows that can take its dead letter back.
 */
package io.headwater.core.forward.schema;
