/**
 * The group commit. One thread, the {@code QueueWriter}, numbers records and writes them. A commit
 * is one synced batch; futures complete and ledgers are published only after it.
 *
 * <p>After any failed write the database is closed and opened again, and the ledgers are read anew:
 * the write may have reached the disk all the same.
 */
package io.headwater.storage.commit;
