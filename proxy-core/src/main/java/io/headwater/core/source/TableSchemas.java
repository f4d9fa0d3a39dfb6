package io.headwater.core.source;

import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.model.TableName;
import java.util.concurrent.CompletableFuture;

/** The schemas of the tables that senders name, for senders that need one to write. */
public interface TableSchemas {
  /** For a listener that has no destination behind it. */
  TableSchemas HIDDEN = table -> CompletableFuture.completedFuture(SchemaAnswer.REFUSED);

  /**
   * What the destinations show of a table. It does not block, and completes on any thread within a
   * few seconds. It fails if a destination has never given an answer.
   */
  CompletableFuture<SchemaAnswer> of(TableName table);
}
