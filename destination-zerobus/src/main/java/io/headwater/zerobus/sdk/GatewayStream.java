package io.headwater.zerobus.sdk;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.destination.RelayedTimes;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.time.EpochMicros;
import java.io.IOException;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A JSON stream to another gateway. That gateway would read the microseconds of a time early in
 * 1970, as an unset clock gives, as seconds or milliseconds of this century. So a row names its
 * timestamps as {@link RelayedTimes}, and its other early times go as text.
 */
record GatewayStream(TableStream json, @Nullable TableSchema schema) implements TableStream {
  /** As milliseconds, this is past the year 2100. */
  private static final long FIRST_UNMISTAKABLE = 5_000_000_000_000L;

  @Override
  public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
    return json.send(rows.stream().map(this::relayed).toList());
  }

  @Override
  public void close() {
    json.close();
  }

  private Row relayed(Row row) {
    Row exact = schema != null && schema.isFixed() ? withTimesOf(schema.row(), row) : row;
    return new Row(RelayedTimes.write(exact), Set.of());
  }

  private static Row withTimesOf(ColumnType.Struct table, Row row) {
    Set<String> times = new HashSet<>();
    JsonEditor editor = new JsonEditor(row.json());
    try (JsonParser parser = JsonParsers.CHECKED.createParser(row.json())) {
      parser.nextToken();
      while (parser.nextValue() != JsonToken.END_OBJECT) {
        ColumnType type = typeIn(table, parser.currentName());
        if (type == Scalar.TIMESTAMP && parser.currentToken() == JsonToken.VALUE_NUMBER_INT) {
          times.add(parser.currentName());
        } else {
          rewrite(parser, type, editor);
        }
      }
      return new Row(editor.result(), times);
    } catch (IOException notJson) {
      // The other gateway refuses it, and says why.
      return row;
    }
  }

  private static ColumnType typeIn(ColumnType.Struct struct, String field) {
    int position = struct.positionOf(field);
    return position < 0 ? Scalar.STRING : struct.fields().get(position).type();
  }

  private static void rewrite(JsonParser parser, ColumnType type, JsonEditor editor)
      throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT && type instanceof ColumnType.Struct struct) {
      while (parser.nextValue() != JsonToken.END_OBJECT) {
        rewrite(parser, typeIn(struct, parser.currentName()), editor);
      }
    } else if (token == JsonToken.START_OBJECT && type instanceof ColumnType.MapOf map) {
      while (parser.nextValue() != JsonToken.END_OBJECT) {
        rewrite(parser, map.value(), editor);
      }
    } else if (token == JsonToken.START_ARRAY && type instanceof ColumnType.ArrayOf array) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        rewrite(parser, array.element(), editor);
      }
    } else if (token == JsonToken.VALUE_NUMBER_INT
        && (type == Scalar.TIMESTAMP || type == Scalar.TIMESTAMP_NTZ)
        && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER
        && parser.getLongValue() > 0
        && parser.getLongValue() < FIRST_UNMISTAKABLE) {
      String time =
          DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(EpochMicros.toUtc(parser.getLongValue()));
      int start = (int) parser.currentTokenLocation().getByteOffset();
      String zone = type == Scalar.TIMESTAMP ? "Z" : "";
      editor.replace(start, start + parser.getTextLength(), "\"" + time + zone + "\"");
    } else {
      parser.skipChildren();
    }
  }
}
