package io.headwater.core.forward.batch;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.queue.TableProgress;
import java.util.Set;

/**
 * Selects the records of a range that a batch takes. The batch passes over the others.
 *
 * @param routes empty for all
 * @param readsOn whether to read more than a batch holds, since many records may be passed over
 */
public record RecordFilter(TableProgress progress, Set<String> routes, boolean readsOn) {

  boolean takes(QueuedRecord record) {
    return !progress.isAhead(record)
        && (routes.isEmpty() || routes.contains(record.envelope().routing().route()));
  }
}
