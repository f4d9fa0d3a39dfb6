/**
 * Each table's last sequence, and each destination's cursor and counts. The writer changes a draft
 * and publishes it after the sync. A published ledger never changes, so any thread may read it.
 */
package io.headwater.storage.ledger;
