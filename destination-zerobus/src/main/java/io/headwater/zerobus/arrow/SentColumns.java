package io.headwater.zerobus.arrow;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.destination.Row;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.TableSchema;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a stream's schema names. Zerobus lets it leave out nullable ones, and each that
 * it names costs about 100 bytes in every message. The positions never change.
 */
record SentColumns(TableSchema schema, BitSet positions, boolean isNarrowed) {
  /** The fewest empty columns worth leaving out: each that is filled later costs a new stream. */
  private static final int MANY_EMPTY = 32;

  /** All columns but the rescue column, which would hold only nulls. */
  static SentColumns all(TableSchema schema) {
    BitSet positions = new BitSet();
    for (int i = 0; i < schema.columns().size(); i++) {
      positions.set(i, !schema.columns().get(i).name().equals(schema.rescueColumn()));
    }
    return new SentColumns(schema, positions, false);
  }

  List<Column> list() {
    return positions.stream().mapToObj(schema.columns()::get).toList();
  }

  boolean contains(Column column) {
    return positions.get(schema.row().positionOf(column.name()));
  }

  /** Just the columns that the rows need; or null if few are empty, or this is narrowed already. */
  @Nullable SentColumns narrowedTo(List<Row> rows) {
    int most = positions.cardinality() - MANY_EMPTY;
    if (isNarrowed || most < 1 || rows.isEmpty()) {
      return null;
    }
    BitSet needed = new BitSet();
    schema.row().required().forEach(needed::set);
    for (int i = 0; i < rows.size() && needed.cardinality() <= most; i++) {
      markFilled(rows.get(i), needed);
    }
    if (needed.isEmpty()) {
      needed.set(positions.nextSetBit(0));
    }
    return needed.cardinality() <= most ? new SentColumns(schema, needed, true) : null;
  }

  /** These columns plus those that the rows need, or null if none is missing. */
  @Nullable SentColumns widenedFor(List<Row> rows) {
    if (!isNarrowed) {
      return null;
    }
    BitSet needed = (BitSet) positions.clone();
    rows.forEach(row -> markFilled(row, needed));
    return needed.equals(positions) ? null : new SentColumns(schema, needed, true);
  }

  private void markFilled(Row row, BitSet filled) {
    try (JsonParser parser = JsonParsers.CHECKED.createParser(row.json())) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        int position = schema.row().positionOf(name);
        if (parser.nextToken() != JsonToken.VALUE_NULL
            && position >= 0
            && !schema.columns().get(position).name().equals(schema.rescueColumn())) {
          filled.set(position);
        }
        parser.skipChildren();
      }
    } catch (IOException notJson) {
      // Encoding refuses the row, whichever columns are sent.
    }
  }
}
