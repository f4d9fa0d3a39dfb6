package io.headwater.bigquery.standin;

import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Mode;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads columns such as {@code id INT64 NOT NULL, at TIMESTAMP DEFAULT now, s ARRAY<STRUCT<a
 * BOOL>>}.
 */
final class StandInColumns {
  private static final Pattern COLUMN =
      Pattern.compile("(\\S+) (.+?)( NOT NULL)?(?: DEFAULT (\\w+))?", Pattern.DOTALL);
  private static final Pattern TYPE = Pattern.compile("(\\w+)(?:[<(](.*)[>)])?", Pattern.DOTALL);

  private StandInColumns() {}

  static List<TableFieldSchema> parse(String text) {
    List<TableFieldSchema> columns = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int i = 0; i <= text.length(); i++) {
      char c = i < text.length() ? text.charAt(i) : ',';
      depth += c == '<' || c == '(' ? 1 : c == '>' || c == ')' ? -1 : 0;
      if (c == ',' && depth == 0) {
        Matcher column = match(COLUMN, text.substring(start, i).strip());
        columns.add(
            type(column.group(2), column.group(3) == null ? Mode.NULLABLE : Mode.REQUIRED)
                .setName(column.group(1))
                .setDefaultValueExpression(Objects.toString(column.group(4), ""))
                .build());
        start = i + 1;
      }
    }
    return columns;
  }

  private static TableFieldSchema.Builder type(String text, Mode mode) {
    Matcher type = match(TYPE, text);
    String inner = type.group(2);
    if (type.group(1).equals("ARRAY")) {
      return type(inner, Mode.REPEATED);
    }
    TableFieldSchema.Builder field =
        TableFieldSchema.newBuilder()
            .setMode(mode)
            .setType(Type.valueOf(type.group(1).replace("FLOAT64", "DOUBLE")));
    if (field.getType() == Type.STRUCT) {
      field.addAllFields(parse(inner));
    } else if (field.getType() == Type.RANGE) {
      field.getRangeElementTypeBuilder().setType(Type.valueOf(inner));
    } else if (inner != null && field.getType() == Type.STRING) {
      field.setMaxLength(Long.parseLong(inner));
    } else if (inner != null) {
      String[] digits = inner.split(", ?", 2);
      field.setPrecision(Long.parseLong(digits[0])).setScale(Long.parseLong(digits[1]));
    }
    return field;
  }

  private static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new IllegalArgumentException("not a column or a type: " + text);
    }
    return matcher;
  }
}
