/**
 * Stores batches, on the writer's thread: it infers each field's type, adds the columns, and
 * commits the rows together with their progress. No stored value is ever converted. Every change
 * but an insert or the pruning of the progress is followed by a checkpoint before the next insert,
 * or else the log is marked as mixed. That lets {@code WalRepair} keep the commits behind damage.
 */
package io.headwater.local.write;
