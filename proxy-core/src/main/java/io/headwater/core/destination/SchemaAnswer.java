package io.headwater.core.destination;

import io.headwater.core.schema.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * What a destination says of a table.
 *
 * @param schema null if it shows none
 * @param refused whether it refused to show the schema or a part of it, so that only it can tell
 *     which rows do not fit
 */
public record SchemaAnswer(@Nullable TableSchema schema, boolean refused) {
  public static final SchemaAnswer REFUSED = new SchemaAnswer(null, true);

  public static SchemaAnswer of(TableSchema schema) {
    return new SchemaAnswer(schema, false);
  }
}
