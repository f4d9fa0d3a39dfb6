/**
 * Reads and edits JSON in place, with no tree, so that a number keeps its digits. The static
 * methods and {@code JsonParsers} are thread-safe; a reader, writer or editor belongs to one
 * thread.
 */
package io.headwater.core.json;
