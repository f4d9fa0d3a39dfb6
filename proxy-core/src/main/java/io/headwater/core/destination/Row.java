package io.headwater.core.destination;

import io.headwater.core.model.Receipt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One row on its way out.
 *
 * @param json a JSON object in valid UTF-8, with no key twice
 * @param timestampFields the top-level fields that the gateway filled with microseconds since 1970
 * @param receipt when the gateway took its record; null until the row is fitted
 */
public record Row(byte[] json, Set<String> timestampFields, @Nullable Receipt receipt) {
  public Row(byte[] json, Set<String> timestampFields) {
    this(json, timestampFields, null);
  }
}
