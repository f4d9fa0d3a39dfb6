/**
 * The durable queue, on RocksDB. Any thread may call it, and one writer thread commits.
 * docs/internals/store-format.md has the byte layout.
 *
 * <p>{@code RocksQueue} assembles the packages below. Each uses only earlier ones in this order:
 * format, ledger, rocksfile, disk, database, salvage, commit, quota, trim. Across them:
 *
 * <ul>
 *   <li>A table's ledger is in the same batch as its records, so the two never disagree, and a
 *       drained table never reuses a number.
 *   <li>A record is removed only once each destination that it is for has durably settled it. While
 *       another has yet to pass it, its sequence stays, so that a gap always means a loss.
 *   <li>Locks are taken in this order: the trimmer's, the store's commit lock, the database
 *       holder's, the segment index's.
 * </ul>
 */
package io.headwater.storage;
