package io.headwater.core.fit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.destination.Row;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.ShapedRow;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives each column the reading of a text cell that suits its type. */
final class CellReadingChooser {
  private static final Set<ColumnType> TYPED =
      Set.of(
          Scalar.BOOLEAN,
          Scalar.TINYINT,
          Scalar.SMALLINT,
          Scalar.INT,
          Scalar.BIGINT,
          Scalar.FLOAT,
          Scalar.DOUBLE);

  private CellReadingChooser() {}

  /** The record with the readings that a table of known columns calls for. */
  static ShapedRecord choose(ShapedRecord shapedRecord, @Nullable TableSchema schema)
      throws UnfitException {
    Row row = shapedRecord.shaped().row();
    if (row.alternateReadings().isEmpty() || schema == null || !schema.isFixed()) {
      return shapedRecord;
    }
    JsonEditor editor = new JsonEditor(row.json());
    try (JsonParser parser = JsonParsers.CHECKED.createParser(row.json())) {
      parser.nextToken();
      while (parser.nextValue() != JsonToken.END_OBJECT) {
        String other = row.alternateReadings().get(parser.currentName());
        int position = schema.row().positionOf(parser.currentName());
        if (other != null
            && position >= 0
            && parser.currentToken().isScalarValue()
            && suits(other, schema.row().fields().get(position).type())) {
          if (other.startsWith("[")) {
            throw new UnfitException(
                "the field "
                    + Text.quote(parser.currentName())
                    + " holds "
                    + Text.quote(parser.getText())
                    + ", which may have decimals or thousands: set decimal_mark to \",\" or \".\""
                    + " in a route");
          }
          int start = (int) parser.currentTokenLocation().getByteOffset();
          parser.finishToken();
          editor.replace(start, (int) parser.currentLocation().getByteOffset(), other);
        }
        parser.skipChildren();
      }
    } catch (IOException e) {
      throw new UnfitException("the row is not valid JSON");
    }
    Row chosen = new Row(editor.result(), row.timestampFields());
    return new ShapedRecord(
        shapedRecord.record(),
        shapedRecord.clock(),
        new ShapedRow(chosen, shapedRecord.shaped().rules()));
  }

  /** Passes the readings that are still open on, to a destination that makes its own columns. */
  static FittedRow passOn(ShapedRecord shapedRecord, FittedRow fitted) {
    Map<String, String> readings = shapedRecord.shaped().row().alternateReadings();
    if (readings.isEmpty()) {
      return fitted;
    }
    Map<String, String> open = new HashMap<>(readings);
    open.keySet().removeAll(fitted.row().timestampFields());
    return new FittedRow(
        fitted.row().withAlternateReadings(open), fitted.droppedFields(), fitted.leavesMisfits());
  }

  /** A time keeps the likelier reading, since a pattern needs the leading zeros of 010170. */
  private static boolean suits(String reading, ColumnType type) {
    if (type == Scalar.STRING || type == Scalar.BINARY) {
      return reading.startsWith("\"");
    }
    return (TYPED.contains(type) || type instanceof ColumnType.Decimal)
        ? !reading.startsWith("\"")
        : reading.equals("null") && type != Scalar.VARIANT;
  }
}
