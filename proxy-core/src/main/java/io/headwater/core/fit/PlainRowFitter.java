package io.headwater.core.fit;

import io.headwater.core.fit.convert.Misfit;
import io.headwater.core.fit.convert.NumberConverter;
import io.headwater.core.fit.convert.TimeConverter;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.PlainJson;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The fast path for the commonest row: {@link PlainJson} with the table's own names, whose values
 * fit as they are or are times. Its result equals {@link RowFitter}'s, to which it leaves all other
 * rows.
 */
final class PlainRowFitter {
  private PlainRowFitter() {}

  /** The fitted row, or null if the row needs {@link RowFitter}. */
  static RowFitter.@Nullable Result row(byte[] json, FitContext context, Set<SystemColumn> filled) {
    TableSchema schema = context.schema();
    if (schema == null || !schema.isFixed()) {
      return null;
    }
    ColumnType.Struct table = schema.row();
    PlainJson members = new PlainJson(json);
    JsonEditor editor = new JsonEditor(json);
    int required = 0;
    int position = -1;
    while (members.next()) {
      position = positionOf(members, schema, position + 1);
      if (position < 0 || !fit(members, json, table.fields().get(position), context, editor)) {
        return null;
      }
      required += table.fields().get(position).nullable() ? 0 : 1;
    }
    for (Map.Entry<SystemColumn, Column> system : schema.systemColumns().entrySet()) {
      required += !system.getValue().nullable() && filled.contains(system.getKey()) ? 1 : 0;
    }
    return members.wasPlain() && required == table.required().size()
        ? new RowFitter.Result(editor.result(), 0, null, false)
        : null;
  }

  /**
   * The position of a member's column, or -1. Fields mostly come in the table's order, so the guess
   * is tried first.
   */
  private static int positionOf(PlainJson member, TableSchema schema, int guess) {
    if (isAt(member, schema, guess)) {
      return guess;
    }
    int position = schema.row().positionOf(member.key());
    return isAt(member, schema, position) ? position : -1;
  }

  private static boolean isAt(PlainJson member, TableSchema schema, int position) {
    byte[] key = schema.sendersKeyAt(position);
    return key != null && member.hasKey(key);
  }

  private static boolean fit(
      PlainJson member, byte[] json, Column column, FitContext context, JsonEditor editor) {
    PlainJson.Kind kind = member.kind();
    if (kind == PlainJson.Kind.NULL) {
      return column.nullable();
    }
    if (!(column.type() instanceof ColumnType.Scalar type)) {
      return false;
    }
    return switch (type) {
      case STRING -> kind == PlainJson.Kind.TEXT;
      case BOOLEAN -> kind == PlainJson.Kind.BOOLEAN;
      case TINYINT -> isWhole(member, 2);
      case SMALLINT -> isWhole(member, 4);
      case INT -> isWhole(member, 9);
      case BIGINT -> isWhole(member, 18);
      case FLOAT, DOUBLE -> isFloating(member, json);
      case TIMESTAMP -> fitTime(member, context.timeConverter(column.name()), editor);
      case BINARY, DATE, TIMESTAMP_NTZ, VARIANT -> false;
    };
  }

  /** Whether the member is a whole number that is too short to be out of range. */
  private static boolean isWhole(PlainJson member, int safeLength) {
    return member.kind() == PlainJson.Kind.WHOLE_NUMBER
        && member.valueEnd() - member.valueStart() <= safeLength;
  }

  /** Whether the member is a number with no exponent that is too short to be out of range. */
  private static boolean isFloating(PlainJson member, byte[] json) {
    if (member.kind() != PlainJson.Kind.OTHER_NUMBER) {
      return isWhole(member, NumberConverter.FLOAT_DIGITS);
    }
    for (int i = member.valueStart(); i < member.valueEnd(); i++) {
      if (json[i] > '9') {
        return false;
      }
    }
    return member.valueEnd() - member.valueStart() <= NumberConverter.FLOAT_DIGITS;
  }

  private static boolean fitTime(PlainJson member, TimeConverter times, JsonEditor editor) {
    boolean isLong = isWhole(member, 18);
    if (!isLong && member.kind() != PlainJson.Kind.TEXT) {
      return false;
    }
    String text = member.text();
    try {
      long number = isLong ? Long.parseLong(text) : 0;
      long micros = isLong ? times.micros(number, false) : times.micros(text, false);
      if (!isLong || micros != number) {
        editor.replace(member.valueStart(), member.valueEnd(), Long.toString(micros));
      }
      return true;
    } catch (Misfit forTheFullFittingToExplain) {
      return false;
    }
  }
}
