/**
 * The durable queue, on RocksDB. docs/store-format.md has the byte layout.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>One thread, the {@code Writer}, numbers records and writes them. A commit is one synced
 *       batch; futures complete and ledgers are published only after it.
 *   <li>A table's ledger is in the same batch as its records, so the two never disagree, and a
 *       drained table never reuses a number.
 *   <li>Records are removed only below the slowest destination's durable cursor.
 *   <li>After any failed write the database is closed and opened again, and the ledgers are read
 *       anew: the write may have reached the disk all the same.
 *   <li>Native handles are touched only through {@code DatabaseHolder}, which keeps them open for
 *       as long as a call lasts.
 * </ul>
 */
package io.headwater.storage;
