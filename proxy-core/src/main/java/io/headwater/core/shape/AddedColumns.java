package io.headwater.core.shape;

import io.headwater.core.destination.Row;
import io.headwater.core.expression.ExpressionException;
import io.headwater.core.expression.FieldName;
import io.headwater.core.expression.FieldSource;
import io.headwater.core.expression.FieldValue;
import io.headwater.core.expression.RecordFields;
import io.headwater.core.expression.RouteExpression;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.lookup.LookupTable;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.route.Lookup;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Adds one route's looked-up and computed columns to a row that its other steps have shaped. The
 * lookup comes first, unless its key is computed. No reason quotes a value. Immutable.
 */
final class AddedColumns {
  private final SourcePattern match;
  private final ShapeRules rules;
  private final String splitPath;
  private final DropList drop;
  private final @Nullable FieldName key;

  /** The row's name for each column of the lookup's table. */
  private final List<String> lookedUp = new ArrayList<>();

  /** The looked-up columns that {@code drop} names, which only expressions may read. */
  private final Set<String> hidden = new HashSet<>();

  private final Set<String> names = new HashSet<>();

  /** {@code columnOf} gives a field's name after {@code flatten} and {@code rename}. */
  AddedColumns(
      SourcePattern match, ShapeRules rules, String splitPath, UnaryOperator<String> columnOf) {
    this.match = match;
    this.rules = rules;
    this.splitPath = splitPath;
    this.drop = new DropList(rules);
    Lookup lookup = rules.lookup();
    LookupTable table = lookup == null ? null : lookup.table();
    this.key = lookup == null ? null : FieldName.of(lookup.key());
    for (String column : table == null ? List.<String>of() : table.columns()) {
      String name = columnOf.apply(column);
      lookedUp.add(name);
      if (drop.names(FieldPath.top(rules.pick()).member(column))) {
        hidden.add(name);
      }
    }
    names.addAll(lookedUp);
    names.addAll(rules.computed().keySet());
  }

  /**
   * The row with its further columns.
   *
   * @param sent the row before any step
   * @param steps is told each step's key and outcome, with values that no log may show
   */
  Row apply(Row shaped, Row sent, Envelope envelope, @Nullable BiConsumer<String, String> steps)
      throws IOException, UnfitException {
    RowAdditions row = new RowAdditions(shaped, names);
    FieldSource fields = fieldsOf(row, shaped, sent, envelope);
    if (key != null && !rules.computed().containsKey(key.toString())) {
      lookUp(key, row, fields, envelope, steps);
    }
    for (Map.Entry<String, RouteExpression> computed : rules.computed().entrySet()) {
      String column = computed.getKey();
      RouteExpression expression = computed.getValue();
      FieldValue value = compute(column, expression, fields);
      if (steps != null) {
        String read = expression.describeFields(fields);
        steps.accept(
            "compute", column + " = " + value.json() + (read.isEmpty() ? "" : ", as " + read));
      }
      if (expression.reads(column)) {
        row.replace(column, value);
      } else {
        row.add(column, "compute", value);
      }
      if (key != null && key.isColumn(column)) {
        lookUp(key, row, fields, envelope, steps);
      }
    }
    return row.finish();
  }

  /** Gives a row of the looked-up columns for each line of the table. */
  void forEachLookupRow(Consumer<Row> action) {
    LookupTable table = rules.lookup() == null ? null : rules.lookup().table();
    if (table != null) {
      table.forEachLine(cells -> action.accept(new Row(object(cells, hidden).toBytes(), Set.of())));
    }
  }

  private JsonSlice object(List<FieldValue> cells, Set<String> leftOut) {
    JsonObjectWriter row = new JsonObjectWriter();
    for (int i = 0; i < cells.size(); i++) {
      if (!leftOut.contains(lookedUp.get(i))) {
        row.add(lookedUp.get(i), cells.get(i).json());
      }
    }
    return row.finish();
  }

  private FieldValue compute(String column, RouteExpression expression, FieldSource fields)
      throws IOException, UnfitException {
    FieldValue value;
    try {
      value = expression.valueFor(fields);
    } catch (ExpressionException e) {
      throw new UnfitException(
          "the column " + Text.quote(column) + " cannot be computed: " + e.reason());
    }
    // Text that is passed on may hold JSON with a dropped field in it.
    JsonSlice rest = drop.remainderOf(value.json(), FieldPath.top(rules.pick()).member(column));
    if (rest == null) {
      return FieldValue.NULL;
    }
    return rest.hasSameBytes(value.json()) ? value : FieldValue.typed(rest);
  }

  private void lookUp(
      FieldName key,
      RowAdditions row,
      FieldSource fields,
      Envelope envelope,
      @Nullable BiConsumer<String, String> steps)
      throws UnfitException {
    FieldValue value = fields.find(key);
    if (key.isColumn(SystemColumn.HW_DEVICE.column())
        || (value == null && key.isColumn(Route.DEVICE))) {
      value = FieldValue.typed(JsonSlice.string(envelope.sender().device()));
    }
    List<FieldValue> cells = lineFor(key, value);
    if (steps != null) {
      steps.accept(
          "lookup",
          key
              + (value == null ? " is missing" : " is " + value.json())
              + (cells == null
                  ? ", and no line has that key, so its columns are null"
                  : ", and its line has " + object(cells, Set.of())));
    }
    for (int i = 0; i < lookedUp.size(); i++) {
      FieldValue cell = cells == null ? FieldValue.NULL : cells.get(i);
      if (hidden.contains(lookedUp.get(i))) {
        row.addHidden(lookedUp.get(i), cell);
      } else {
        row.add(lookedUp.get(i), "lookup", cell);
      }
    }
  }

  private @Nullable List<FieldValue> lineFor(FieldName key, @Nullable FieldValue value)
      throws UnfitException {
    LookupTable table = rules.lookup() == null ? null : rules.lookup().table();
    if (table == null) {
      throw new UnfitException(
          "its route is no longer in the config, and the gateway has not kept that route's lookup"
              + " file: replay it through today's routes");
    } else if (value == null || (value.json().isNull() && value.alternate() == null)) {
      return null;
    } else if (value.json().isObject() || value.json().isArray()) {
      throw new UnfitException(
          "the lookup's key " + Text.quote(key.toString()) + " is an object or an array");
    }
    List<List<FieldValue>> lines = table.find(value);
    if (lines.size() > 1) {
      throw new UnfitException(
          "several lines of the lookup file spell the number in %s, as 7.0 and 7.00 do: keep one"
              .formatted(Text.quote(key.toString())));
    }
    return lines.isEmpty() ? null : lines.get(0);
  }

  /** A name is a column of the row so far, and else a field as it was sent, even a dropped one. */
  private FieldSource fieldsOf(RowAdditions row, Row shaped, Row sent, Envelope envelope) {
    boolean hasCells = envelope.routing().format().hasCells();
    RecordFields columns = fieldsOf(shaped, hasCells);
    return name -> {
      if (name.isInRecord()) {
        return fieldsOf(sent, hasCells).find(name);
      }
      String path = name.toString();
      FieldValue value = row.find(path);
      if (value != null) {
        return value;
      }
      value = columns.find(name);
      boolean isText = match.captures().contains(path) || rules.headers().containsValue(path);
      if (value != null) {
        return isText && value.json().isString() ? FieldValue.ofText(value.asWritten()) : value;
      }
      return shaped.equals(sent) ? null : asSent(name, fieldsOf(sent, hasCells), envelope);
    };
  }

  private @Nullable FieldValue asSent(FieldName name, RecordFields record, Envelope envelope) {
    // Beside a picked object, a lone name could find another field that happens to have it.
    boolean mayBeAtTop = rules.pick().isEmpty() || !name.path().isOneKey();
    FieldValue value = record.findBelow(rules.pick(), name);
    value = value != null ? value : record.findBelow(splitPath, name);
    value = value != null || !mayBeAtTop ? value : record.find(name);
    if (value != null || !match.captures().contains(name.toString())) {
      return value;
    }
    Map<String, String> captured = match.match(envelope.source());
    String text = captured == null ? null : captured.get(name.toString());
    return text == null ? null : FieldValue.ofText(text);
  }

  private static RecordFields fieldsOf(Row row, boolean hasCells) {
    return new RecordFields(
        JsonSlice.of(row.json()),
        cell -> {
          String other = row.alternateReadings().get(cell);
          return other == null ? null : JsonSlice.of(other);
        },
        hasCells);
  }
}
