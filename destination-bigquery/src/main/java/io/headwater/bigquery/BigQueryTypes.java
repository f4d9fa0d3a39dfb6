package io.headwater.bigquery;

import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Mode;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.List;

/** Translates BigQuery's column types into the core's, to which rows are fitted. */
final class BigQueryTypes {
  private static final ColumnType.Decimal NUMERIC = new ColumnType.Decimal(38, 9);

  /** BIGNUMERIC's 77th digit is partial; the encoder checks the exact range. */
  private static final ColumnType.Decimal BIGNUMERIC = new ColumnType.Decimal(77, 38);

  private BigQueryTypes() {}

  static List<Column> columns(List<TableFieldSchema> fields) {
    return fields.stream().map(BigQueryTypes::column).toList();
  }

  private static Column column(TableFieldSchema field) {
    ColumnType type = type(field);
    return new Column(
        field.getName(),
        field.getMode() == Mode.REPEATED ? new ColumnType.ArrayOf(type, false) : type,
        field.getMode() != Mode.REQUIRED || hasDefault(field));
  }

  private static ColumnType type(TableFieldSchema field) {
    return switch (field.getType()) {
      // As a STRING, a GeoJSON object becomes its text, which is what GEOGRAPHY takes.
      case STRING, GEOGRAPHY -> Scalar.STRING;
      case INT64 -> Scalar.BIGINT;
      case DOUBLE -> Scalar.DOUBLE;
      case BOOL -> Scalar.BOOLEAN;
      case BYTES -> Scalar.BINARY;
      case TIMESTAMP -> Scalar.TIMESTAMP;
      case DATE -> Scalar.DATE;
      case DATETIME -> Scalar.TIMESTAMP_NTZ;
      case JSON -> Scalar.VARIANT;
      case NUMERIC, BIGNUMERIC -> decimal(field);
      case STRUCT, RANGE -> new ColumnType.Struct(columns(parts(field)));
      default -> new ColumnType.Other(field.getType().name());
    };
  }

  static ColumnType.Decimal decimal(TableFieldSchema field) {
    if (field.getPrecision() > 0) {
      return new ColumnType.Decimal((int) field.getPrecision(), (int) field.getScale());
    }
    return field.getType() == TableFieldSchema.Type.NUMERIC ? NUMERIC : BIGNUMERIC;
  }

  /** The fields of a STRUCT, or the two ends of a RANGE. */
  static List<TableFieldSchema> parts(TableFieldSchema field) {
    if (field.getType() != TableFieldSchema.Type.RANGE) {
      return field.getFieldsList();
    }
    TableFieldSchema.Builder end =
        TableFieldSchema.newBuilder()
            .setMode(Mode.NULLABLE)
            .setType(field.getRangeElementType().getType());
    return List.of(end.setName("start").build(), end.setName("end").build());
  }

  static boolean hasDefault(TableFieldSchema field) {
    return !field.getDefaultValueExpression().isEmpty();
  }
}
