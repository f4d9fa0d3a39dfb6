/**
 * The durable queue, on RocksDB. docs/internals/store-format.md has the byte layout.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>One thread, the {@code QueueWriter}, numbers records and writes them. A commit is one
 *       synced batch; futures complete and ledgers are published only after it.
 *   <li>A table's ledger is in the same batch as its records, so the two never disagree, and a
 *       drained table never reuses a number.
 *   <li>A record is removed only once each destination that it is for has durably settled it. While
 *       another has yet to pass it, its sequence stays, so that a gap always means a loss.
 *   <li>A segment's file is deleted only after its copy is durable and the index has let go of it.
 *   <li>With no room on the disk the database is read-only, and commits go to the {@code
 *       ReserveLog}. Delivering and deleting then need no free byte or inode.
 *   <li>After any failed write the database is closed and opened again, and the ledgers are read
 *       anew: the write may have reached the disk all the same.
 *   <li>Native handles are touched only through {@code DatabaseHolder}, which keeps them open for
 *       as long as a call lasts.
 * </ul>
 *
 * <p>Locks are taken in this order: the trimmer's, the store's commit lock, the holder's, the
 * index's.
 */
package io.headwater.storage;
