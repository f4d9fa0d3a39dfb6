package io.headwater.app.cli.context;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.destination.database.SqlResult.Kind;
import io.headwater.core.destination.database.SqlResult.Value;
import io.headwater.core.text.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Prints rows in aligned columns. Values are senders' text, so control characters are escaped. */
public final class TextTable {
  /** The widest column. A longer value shifts the rest of its own line, and no other line. */
  private static final int WIDEST_COLUMN = 120;

  private TextTable() {}

  /** Prints these fields of each object, as it would have them in JSON. */
  public static void printFields(PrintWriter out, List<String> fields, Iterable<?> objects) {
    List<List<Value>> rows = new ArrayList<>();
    for (Object each : objects) {
      JsonNode object = Json.tree(each);
      rows.add(fields.stream().map(object::path).map(TextTable::cell).toList());
    }
    print(out, fields, rows);
  }

  public static void print(PrintWriter out, List<String> columns, List<List<Value>> rows) {
    List<List<String>> lines =
        new ArrayList<>(List.of(columns.stream().map(Text::printable).toList()));
    BitSet numeric = new BitSet();
    for (List<Value> row : rows) {
      IntStream.range(0, row.size())
          .filter(i -> row.get(i).kind() == Kind.NUMBER)
          .forEach(numeric::set);
      lines.add(
          row.stream()
              .map(value -> value.kind() == Kind.NULL ? "NULL" : Text.printable(value.text()))
              .toList());
    }
    int[] widths = new int[columns.size()];
    for (List<String> cells : lines) {
      Arrays.setAll(widths, i -> Math.max(widths[i], Math.min(WIDEST_COLUMN, width(cells.get(i)))));
    }
    lines.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
    for (List<String> cells : lines) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(Math.max(0, widths[i] - width(cells.get(i))));
        line.append(numeric.get(i) ? padding + cells.get(i) : cells.get(i) + padding).append("  ");
      }
      out.println(line.toString().stripTrailing());
    }
  }

  private static Value cell(JsonNode field) {
    String items = String.join(",", field.valueStream().map(JsonNode::asText).toList());
    Kind kind = field.isNumber() ? Kind.NUMBER : Kind.STRING;
    return new Value(kind, field.isArray() ? items : field.asText(""));
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}
