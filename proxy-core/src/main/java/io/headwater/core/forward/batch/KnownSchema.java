package io.headwater.core.forward.batch;

import io.headwater.core.schema.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * The forwarder's knowledge of a table's schema.
 *
 * @param schema the newest that the destination showed, or null if it never did
 * @param refused whether the destination's last answer was a refusal to show it, or a part of it
 * @param coveredSequence the last record that was queued when that answer was asked for. Later
 *     records may not be called unfit.
 */
public record KnownSchema(@Nullable TableSchema schema, boolean refused, long coveredSequence) {
  public static final KnownSchema NOTHING = new KnownSchema(null, false, 0);

  /** The same schema, for a reader that may call any record unfit. */
  public KnownSchema coveringAll() {
    return new KnownSchema(schema, refused, Long.MAX_VALUE);
  }

  /** Whether enough is known to send rows. */
  public boolean isUsable() {
    return schema != null || refused;
  }
}
