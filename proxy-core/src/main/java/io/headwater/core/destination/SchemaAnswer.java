package io.headwater.core.destination;

import io.headwater.core.schema.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * A destination's answer to a request for a table's schema.
 *
 * @param schema null if the destination shows none
 * @param refused whether it refused to show the schema or a part of it, so that only it can tell
 *     which rows do not fit
 */
public record SchemaAnswer(@Nullable TableSchema schema, boolean refused) {
  public static final SchemaAnswer REFUSED = new SchemaAnswer(null, true);

  public static SchemaAnswer of(TableSchema schema) {
    return new SchemaAnswer(schema, false);
  }
}
