package io.headwater.core.fit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.headwater.core.destination.Row;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.schema.TableSchema;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Leaves columns that a later release added out of the gateway's own rows, unless the table is
 * known to take them. So a table that was made for an earlier release goes on working.
 */
public final class OptionalColumns {
  private static final String HEADER = ":optional";

  private OptionalColumns() {}

  /** The one header of such a record. No HTTP sender can give a header this name. */
  public static Header header(List<String> columns) {
    return Header.of(HEADER, String.join(",", columns));
  }

  /** The row, without the optional fields that the table lacks or, with no schema, may lack. */
  static ShapedRecord fit(ShapedRecord shaped, @Nullable TableSchema schema) {
    Envelope envelope = shaped.record().envelope();
    List<Header> headers = envelope.headers();
    if (headers.size() != 1
        || !headers.get(0).name().equals(HEADER)
        || !envelope.sender().protocol().equals(Protocol.HTTP)
        || (schema != null && !schema.isFixed())) {
      return shaped;
    }
    Set<String> missing = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    missing.addAll(Splitter.on(',').splitToList(new String(headers.get(0).value(), UTF_8)));
    if (schema != null) {
      schema.columns().forEach(column -> missing.remove(column.name()));
    }
    StringJoiner kept = new StringJoiner(",", "{", "}");
    JsonSlice.of(shaped.row().json())
        .forEach(
            (name, value) -> {
              if (!missing.contains(name)) {
                kept.add(JsonSlice.string(name) + ":" + value);
              }
            });
    return shaped.withRow(new Row(kept.toString().getBytes(UTF_8), shaped.row().timestampFields()));
  }
}
