package io.headwater.core.fit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.fit.convert.Misfit;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.JsonText;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.time.EpochMicros;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fits one row to its table in one pass, and recurses no deeper than the table's types. */
final class RowFitter {
  private static final ColumnType.Struct NO_COLUMNS = new ColumnType.Struct(List.of());
  private static final int SHOWN_BYTES = 1000;

  private final FitContext context;
  private final JsonParser parser;
  private final JsonEditor editor;
  private final MisfitPolicy misfits;
  private final ColumnType.Struct table;
  private final boolean fixed;
  private final @Nullable String rescueColumn;
  private final Set<SystemColumn> filled;

  /** The top-level field being read. */
  private String field = "";

  private int dropped;
  private @Nullable String timeField;

  /**
   * A fitted object.
   *
   * @param json the same array if nothing changed
   * @param timeField the field that became a time in a table with no fixed schema, if any
   * @param leavesMisfits whether something that does not fit was left in
   */
  record Result(
      byte[] json, int droppedFields, @Nullable String timeField, boolean leavesMisfits) {}

  private RowFitter(FitContext context, JsonParser parser, byte[] json, Set<SystemColumn> filled) {
    TableSchema schema = context.schema();
    this.context = context;
    this.parser = parser;
    this.editor = new JsonEditor(json);
    this.misfits = new MisfitPolicy(context.tolerant());
    this.filled = filled;
    this.fixed = schema != null && schema.isFixed();
    this.table = schema != null && fixed ? schema.row() : NO_COLUMNS;
    this.rescueColumn = schema == null ? null : schema.rescueColumn();
  }

  /** Fits a row, and takes out its own values for the system columns that will be filled. */
  static Result row(byte[] json, FitContext context, Set<SystemColumn> filled)
      throws UnfitException {
    return fit(json, context, filled, true);
  }

  /** Fits an object. Unless it is a {@code whole} row, it may lack NOT NULL columns. */
  static Result fit(byte[] json, FitContext context, Set<SystemColumn> filled, boolean whole)
      throws UnfitException {
    try (JsonParser parser = JsonParsers.CHECKED.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new UnfitException("the row is not a JSON object");
      }
      RowFitter fitter = new RowFitter(context, parser, json, filled);
      BitSet seen = fitter.members(fitter.table, null);
      if (whole) {
        fitter.misfits.setRescued(false);
        fitter.requireAll(fitter.table, seen, null);
      }
      if (parser.nextToken() != null) {
        throw new UnfitException("the row is not one JSON object");
      }
      return new Result(
          fitter.editor.result(), fitter.dropped, fitter.timeField, fitter.misfits.hasWaivedAny());
    } catch (IOException | IndexOutOfBoundsException endsEarly) {
      throw new UnfitException("the row is not valid JSON");
    }
  }

  /** Fits an object's members, and returns the positions of the struct's fields that it has. */
  private BitSet members(ColumnType.Struct struct, @Nullable ColumnPath parent)
      throws IOException, UnfitException {
    BitSet seen = new BitSet();
    boolean keptAny = false;
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      if (parent == null) {
        field = name;
        misfits.setRescued(rescueColumn != null);
      }
      int position = struct.positionOf(name);
      if (parent == null && isFilled(name)) {
        int start = tokenStart();
        parser.nextToken();
        editor.removeMember(start, valueEnd(), keptAny);
      } else if (position < 0) {
        keptAny |= unknown(new ColumnPath(parent, name), keptAny);
      } else {
        known(struct.fields().get(position), name, parent, seen.get(position));
        seen.set(position);
        keptAny = true;
      }
    }
    return seen;
  }

  private boolean isFilled(String name) {
    SystemColumn column = filled.isEmpty() ? null : SystemColumn.named(name);
    return column != null && filled.contains(column);
  }

  private void known(Column column, String name, @Nullable ColumnPath parent, boolean seenBefore)
      throws IOException, UnfitException {
    ColumnPath path = new ColumnPath(parent, column.name());
    if (seenBefore) {
      misfits.secondField(path, name);
      parser.nextToken();
      parser.skipChildren();
      return;
    }
    if (name.equals(column.name())) {
      parser.nextToken();
    } else {
      int start = tokenStart();
      parser.nextToken();
      editor.replace(start, tokenStart(), JsonText.quote(column.name()) + ":");
    }
    if (parent == null) {
      misfits.setRescued(misfits.isRescued() && column.nullable());
      if (column.name().equals(rescueColumn) && parser.currentToken() != JsonToken.VALUE_NULL) {
        misfits.setRescued(false);
        String why = "only the destination may fill the rescue column";
        misfit(column.type(), path, Misfit.because(why));
        return;
      }
    }
    value(column.type(), column.nullable(), path);
  }

  /** Handles a field that has no column, and returns whether the field stays in the row. */
  private boolean unknown(ColumnPath path, boolean keptAny) throws IOException, UnfitException {
    int start = tokenStart();
    boolean isNull = parser.nextToken() == JsonToken.VALUE_NULL;
    if (!fixed) {
      if (timeField == null && context.isTimeField(field)) {
        timeField = field;
        value(Scalar.TIMESTAMP, true, path);
      }
    } else if (context.raw() && isNull) {
      editor.removeMember(start, valueEnd(), keptAny);
      return false;
    } else if (context.rules().dropUnknown()) {
      editor.removeMember(start, valueEnd(), keptAny);
      dropped++;
      return false;
    } else if (misfits.isRescued()) {
      misfits.waive();
    } else {
      misfits.noColumn(path, shownValue());
    }
    parser.skipChildren();
    return true;
  }

  private void requireAll(ColumnType.Struct struct, BitSet seen, @Nullable ColumnPath parent)
      throws UnfitException {
    for (int position : struct.required()) {
      Column column = struct.fields().get(position);
      if (!seen.get(position) && !(parent == null && isFilled(column.name()))) {
        misfits.noValue(parent, column);
      }
    }
  }

  private void value(ColumnType type, boolean nullable, ColumnPath path)
      throws IOException, UnfitException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      if (!nullable) {
        misfit(type, path, Misfit.because("the column is NOT NULL"));
      }
    } else if (type == Scalar.STRING || type == Scalar.VARIANT) {
      text(type == Scalar.VARIANT, path);
    } else if (type instanceof ColumnType.Other) {
      parser.skipChildren();
    } else if (token.isScalarValue()) {
      scalar(type, path);
    } else if (token == JsonToken.START_OBJECT && type instanceof ColumnType.Struct struct) {
      requireAll(struct, members(struct, path), path);
    } else if (token == JsonToken.START_OBJECT && type instanceof ColumnType.MapOf map) {
      entries(map, path);
    } else if (token == JsonToken.START_ARRAY && type instanceof ColumnType.ArrayOf array) {
      ColumnPath element = path.element();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        element(array.element(), element);
      }
    } else {
      misfit(type, path, Misfit.wrongType());
    }
  }

  /** Both clouds use protobuf, whose arrays and maps hold no null. A VARIANT can hold one. */
  private void element(ColumnType type, ColumnPath path) throws IOException, UnfitException {
    if (parser.currentToken() != JsonToken.VALUE_NULL) {
      value(type, false, path);
    } else if (type == Scalar.VARIANT) {
      text(true, path);
    } else {
      misfit(type, path, Misfit.because("the destination takes no null in an array or a map"));
    }
  }

  private void text(boolean variant, ColumnPath path) throws IOException {
    if (parser.currentToken() == JsonToken.VALUE_STRING
        && (!variant || (!context.rules().routed() && JsonText.isJson(parser.getText())))) {
      return;
    }
    boolean isGatewayTime =
        !variant
            && path.parent() == null
            && context.gatewayTimes().contains(field)
            && ScalarFitter.isLong(parser);
    int start = tokenStart();
    int end = valueEnd();
    String text =
        isGatewayTime
            ? EpochMicros.toInstant(parser.getLongValue()).toString()
            : editor.original(start, end);
    editor.replace(start, end, JsonText.quote(text));
  }

  private void scalar(ColumnType type, ColumnPath path) throws IOException, UnfitException {
    try {
      String json = ScalarFitter.fit(parser, type, context, field);
      if (json != null) {
        editor.replace(tokenStart(), valueEnd(), json);
      }
    } catch (Misfit misfit) {
      misfit(type, path, misfit);
    }
  }

  private void entries(ColumnType.MapOf map, ColumnPath path) throws IOException, UnfitException {
    Set<String> keys = new HashSet<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      ColumnPath entry = new ColumnPath(path, parser.currentName());
      int start = tokenStart();
      parser.nextToken();
      String key = map.key() == Scalar.STRING ? entry.name() : key(map, path, entry.name(), keys);
      if (!key.equals(entry.name())) {
        editor.replace(start, editor.before(tokenStart()), JsonText.quote(key));
      }
      element(map.value(), entry);
    }
  }

  private String key(ColumnType.MapOf map, ColumnPath path, String written, Set<String> earlier)
      throws UnfitException {
    try {
      String key = ScalarFitter.key(written, map.key(), context, field);
      if (!earlier.add(key)) {
        throw Misfit.misleading("another key of the map has the same value");
      }
      return key;
    } catch (Misfit misfit) {
      misfits.misfit(path, map, written, misfit);
      return written;
    }
  }

  private void misfit(ColumnType type, ColumnPath path, Misfit misfit)
      throws IOException, UnfitException {
    misfits.misfit(path, type, shownValue(), misfit);
  }

  /** Consumes the current value, and returns as much of its text as a reason could show. */
  private String shownValue() throws IOException {
    int start = tokenStart();
    return editor.original(start, Math.min(valueEnd(), start + SHOWN_BYTES));
  }

  private int tokenStart() {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  /** Consumes the current value, and returns the offset of its end. */
  private int valueEnd() throws IOException {
    parser.skipChildren().finishToken();
    return (int) parser.currentLocation().getByteOffset();
  }
}
