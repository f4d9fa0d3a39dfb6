package io.headwater.core.fit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.destination.RowEncoding;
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

/** One pass over one row. It recurses as deep as the table's types, and no deeper. */
final class RowFitter {
  private static final ColumnType.Struct NO_COLUMNS = new ColumnType.Struct(List.of());
  private static final int SHOWN_BYTES = 1000;

  private final FitContext terms;
  private final JsonParser parser;
  private final JsonEditor splice;
  private final MisfitPolicy objections;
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

  private RowFitter(FitContext terms, JsonParser parser, byte[] json, Set<SystemColumn> filled) {
    TableSchema schema = terms.schema();
    this.terms = terms;
    this.parser = parser;
    this.splice = new JsonEditor(json);
    this.objections = new MisfitPolicy(terms.tolerant());
    this.filled = filled;
    this.fixed = schema != null && schema.isFixed();
    this.table = schema != null && fixed ? schema.row() : NO_COLUMNS;
    this.rescueColumn = schema == null ? null : schema.rescueColumn();
  }

  /** Fits a row, and takes out its own values for the system columns that will be filled. */
  static Result row(byte[] json, FitContext terms, Set<SystemColumn> filled) throws UnfitException {
    return run(json, terms, filled, true);
  }

  /** Fits some of a row's fields. */
  static Result part(byte[] json, FitContext terms) throws UnfitException {
    return run(json, terms, Set.of(), false);
  }

  private static Result run(byte[] json, FitContext terms, Set<SystemColumn> filled, boolean whole)
      throws UnfitException {
    try (JsonParser parser = JsonParsers.CHECKED.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new UnfitException("the row is not a JSON object");
      }
      RowFitter fitting = new RowFitter(terms, parser, json, filled);
      BitSet seen = fitting.members(fitting.table, null);
      if (whole) {
        fitting.objections.setRescued(false);
        fitting.requireAll(fitting.table, seen, null);
      }
      if (parser.nextToken() != null) {
        throw new UnfitException("the row is not one JSON object");
      }
      return new Result(
          fitting.splice.result(),
          fitting.dropped,
          fitting.timeField,
          fitting.objections.hasWaivedAny());
    } catch (IOException | IndexOutOfBoundsException endsEarly) {
      throw new UnfitException("the row is not valid JSON");
    }
  }

  /** Returns the positions of the fields that the object has. */
  private BitSet members(ColumnType.Struct struct, @Nullable ColumnPath parent)
      throws IOException, UnfitException {
    BitSet seen = new BitSet();
    boolean keptAny = false;
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      if (parent == null) {
        field = name;
        objections.setRescued(rescueColumn != null);
      }
      int position = struct.positionOf(name);
      if (parent == null && isFilled(name)) {
        int start = tokenStart();
        parser.nextToken();
        splice.removeMember(start, valueEnd(), keptAny);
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
    ColumnPath place = new ColumnPath(parent, column.name());
    if (seenBefore) {
      objections.secondField(place, name);
      parser.nextToken();
      parser.skipChildren();
      return;
    }
    if (name.equals(column.name())) {
      parser.nextToken();
    } else {
      int start = tokenStart();
      parser.nextToken();
      splice.replace(start, tokenStart(), JsonText.quote(column.name()) + ":");
    }
    if (parent == null) {
      objections.setRescued(objections.isRescued() && column.nullable());
      if (column.name().equals(rescueColumn) && parser.currentToken() != JsonToken.VALUE_NULL) {
        objections.setRescued(false);
        misfit(
            column.type(),
            place,
            Misfit.because("only the destination may fill the rescue column"));
        return;
      }
    }
    value(column.type(), column.nullable(), place);
  }

  /** Returns whether the field stays. */
  private boolean unknown(ColumnPath place, boolean keptAny) throws IOException, UnfitException {
    int start = tokenStart();
    boolean isNull = parser.nextToken() == JsonToken.VALUE_NULL;
    if (!fixed) {
      if (timeField == null && terms.isTimeField(field)) {
        timeField = field;
        value(Scalar.TIMESTAMP, true, place);
      }
    } else if (terms.raw() && isNull) {
      splice.removeMember(start, valueEnd(), keptAny);
      return false;
    } else if (terms.rules().dropUnknown()) {
      splice.removeMember(start, valueEnd(), keptAny);
      dropped++;
      return false;
    } else if (objections.isRescued()) {
      objections.waive();
    } else {
      objections.noColumn(place, shownValue());
    }
    parser.skipChildren();
    return true;
  }

  private void requireAll(ColumnType.Struct struct, BitSet seen, @Nullable ColumnPath parent)
      throws UnfitException {
    for (int position : struct.required()) {
      Column column = struct.fields().get(position);
      if (!seen.get(position) && !(parent == null && isFilled(column.name()))) {
        objections.noValue(parent, column);
      }
    }
  }

  private void value(ColumnType type, boolean nullable, ColumnPath place)
      throws IOException, UnfitException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      if (!nullable) {
        misfit(type, place, Misfit.because("the column is NOT NULL"));
      }
    } else if (type == Scalar.STRING || type == Scalar.VARIANT) {
      text(type == Scalar.VARIANT, place);
    } else if (type instanceof ColumnType.Other) {
      parser.skipChildren();
    } else if (token.isScalarValue()) {
      scalar(type, place);
    } else if (token == JsonToken.START_OBJECT && type instanceof ColumnType.Struct struct) {
      requireAll(struct, members(struct, place), place);
    } else if (token == JsonToken.START_OBJECT && type instanceof ColumnType.MapOf map) {
      entries(map, place);
    } else if (token == JsonToken.START_ARRAY && type instanceof ColumnType.ArrayOf array) {
      ColumnPath element = place.element();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        element(array.element(), element);
      }
    } else {
      misfit(type, place, Misfit.wrongType());
    }
  }

  /** Protobuf, which both clouds go by, has no null in an array or a map. A VARIANT has its own. */
  private void element(ColumnType type, ColumnPath place) throws IOException, UnfitException {
    if (parser.currentToken() != JsonToken.VALUE_NULL) {
      value(type, false, place);
    } else if (type == Scalar.VARIANT) {
      text(true, place);
    } else {
      misfit(type, place, Misfit.because("the destination takes no null in an array or a map"));
    }
  }

  private void text(boolean variant, ColumnPath place) throws IOException {
    if (parser.currentToken() == JsonToken.VALUE_STRING
        && (!variant || (!terms.rules().routed() && JsonText.isJson(parser.getText())))) {
      return;
    }
    boolean isGatewayTime =
        !variant
            && place.parent() == null
            && terms.gatewayTimes().contains(field)
            && ScalarFitter.isLong(parser);
    int start = tokenStart();
    int end = valueEnd();
    String text =
        isGatewayTime
            ? EpochMicros.toInstant(parser.getLongValue()).toString()
            : splice.original(start, end);
    splice.replace(start, end, JsonText.quote(text));
  }

  private void scalar(ColumnType type, ColumnPath place) throws IOException, UnfitException {
    try {
      String json;
      if (type instanceof Scalar scalar) {
        json = ScalarFitter.fit(parser, scalar, terms, field);
      } else if (type instanceof ColumnType.Decimal decimal) {
        json = ScalarFitter.decimal(parser, decimal, terms.arrival());
      } else {
        throw Misfit.wrongType();
      }
      if (json != null) {
        splice.replace(tokenStart(), valueEnd(), json);
      }
    } catch (Misfit misfit) {
      misfit(type, place, misfit);
    }
  }

  private void entries(ColumnType.MapOf map, ColumnPath place) throws IOException, UnfitException {
    boolean asList = terms.encoding().maps() == RowEncoding.Maps.ENTRIES;
    if (asList) {
      splice.replace(tokenStart(), tokenStart() + 1, "[");
    }
    Set<String> keys = new HashSet<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      ColumnPath entry = new ColumnPath(place, parser.currentName());
      int start = tokenStart();
      if (asList) {
        splice.replace(start, start, "{\"key\":");
      }
      parser.nextToken();
      String key = map.key() == Scalar.STRING ? entry.name() : key(map, place, entry.name(), keys);
      if (!key.equals(entry.name())) {
        splice.replace(start, splice.before(tokenStart()), JsonText.quote(key));
      }
      if (asList) {
        splice.replace(splice.before(tokenStart()), tokenStart(), ",\"value\":");
      }
      element(map.value(), entry);
      if (asList) {
        splice.replace(valueEnd(), valueEnd(), "}");
      }
    }
    if (asList) {
      splice.replace(valueEnd() - 1, valueEnd(), "]");
    }
  }

  private String key(ColumnType.MapOf map, ColumnPath place, String written, Set<String> earlier)
      throws UnfitException {
    try {
      String key = ScalarFitter.key(written, map.key(), terms, field);
      if (!earlier.add(key)) {
        throw Misfit.misleading("another key of the map has the same value");
      }
      return key;
    } catch (Misfit misfit) {
      objections.misfit(place, map, written, misfit);
      return written;
    }
  }

  private void misfit(ColumnType type, ColumnPath place, Misfit misfit)
      throws IOException, UnfitException {
    objections.misfit(place, type, shownValue(), misfit);
  }

  /** Consumes the value, and gives as much of it as a reason could show. */
  private String shownValue() throws IOException {
    int start = tokenStart();
    return splice.original(start, Math.min(valueEnd(), start + SHOWN_BYTES));
  }

  private int tokenStart() {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  /** Consumes the value. */
  private int valueEnd() throws IOException {
    parser.skipChildren().finishToken();
    return (int) parser.currentLocation().getByteOffset();
  }
}
