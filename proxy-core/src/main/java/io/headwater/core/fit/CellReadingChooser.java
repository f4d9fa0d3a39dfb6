package io.headwater.core.fit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.destination.Row;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives each column the reading of a text cell that suits its type. */
final class CellReadingChooser {
  private static final Set<Scalar> TYPED = EnumSet.range(Scalar.BOOLEAN, Scalar.DOUBLE);

  private static final String SET_MARK = "set decimal_mark to \",\" or \".\" in a route";

  private CellReadingChooser() {}

  /** The record, with each cell in the reading that its column needs, if the schema is fixed. */
  static ShapedRecord choose(ShapedRecord shaped, @Nullable TableSchema schema)
      throws UnfitException {
    Row row = shaped.row();
    if (row.alternateReadings().isEmpty() || schema == null || !schema.isFixed()) {
      return shaped;
    }
    JsonEditor editor = new JsonEditor(row.json());
    try (JsonParser parser = JsonParsers.CHECKED.createParser(row.json())) {
      parser.nextToken();
      while (parser.nextValue() != JsonToken.END_OBJECT) {
        String name = parser.currentName();
        String other = row.alternateReadings().get(name);
        int position = schema.row().positionOf(name);
        if (other != null
            && position >= 0
            && parser.currentToken().isScalarValue()
            && suits(other, schema.row().fields().get(position).type())) {
          if (other.startsWith("[")) {
            throw new UnfitException(
                "the field %s holds %s, which may have decimals or thousands: %s"
                    .formatted(Text.quote(name), Text.quote(parser.getText()), SET_MARK));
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
    return shaped.withRow(new Row(editor.result(), row.timestampFields()));
  }

  /** Whether to switch readings. A time keeps its own, as a pattern needs the zero of 010170. */
  private static boolean suits(String reading, ColumnType type) {
    if (type == Scalar.STRING || type == Scalar.BINARY) {
      return reading.startsWith("\"");
    }
    return ((type instanceof Scalar scalar && TYPED.contains(scalar))
            || type instanceof ColumnType.Decimal)
        ? !reading.startsWith("\"")
        : reading.equals("null") && type != Scalar.VARIANT;
  }
}
