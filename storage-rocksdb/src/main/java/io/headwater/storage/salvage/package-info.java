/**
 * Finds damage, and rebuilds the database from all that is readable. Salvage runs while the
 * database is closed, at the start or on the writer's thread. It leaves the old files alone until
 * the new database is durable, and counts every known loss. A check only reads, on its caller's
 * thread.
 */
package io.headwater.storage.salvage;
