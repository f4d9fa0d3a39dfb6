/**
 * The store's directory, its settings, and the room that it has under the quota and on the disk.
 * Thread-safe. Checks for room use the last measurement, so they never block.
 */
package io.headwater.storage.disk;
