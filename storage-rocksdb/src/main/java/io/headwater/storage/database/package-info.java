/**
 * The open RocksDB, and the index of its segments. Any thread borrows it from {@code
 * DatabaseHolder}, which keeps the native handles open for as long as a call lasts.
 *
 * <p>With no room on the disk it is read-only, and commits go to the {@code ReserveLog}. Delivering
 * and deleting then need no free byte or inode.
 */
package io.headwater.storage.database;
