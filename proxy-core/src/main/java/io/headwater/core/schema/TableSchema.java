package io.headwater.core.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.SystemColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table's columns, and whether the table can grow further columns. Immutable. */
public final class TableSchema {
  private static final int FINGERPRINT_DIGITS = 24;

  // The flags of the form on disk.
  private static final int FIXED = 1;
  private static final int OF_GATEWAY = 2;

  private final ColumnType.Struct row;
  private final @Nullable String rescueColumn;
  private final boolean fixed;
  private final boolean ofGateway;
  private final Map<SystemColumn, Column> systemColumns;
  private final byte[][] sendersKeys;
  private final Supplier<String> fingerprint = Suppliers.memoize(this::digest);

  private TableSchema(
      List<Column> columns, @Nullable String rescueColumn, boolean fixed, boolean ofGateway) {
    this.row = new ColumnType.Struct(columns);
    this.rescueColumn = rescueColumn;
    this.fixed = fixed;
    this.ofGateway = ofGateway;
    Map<SystemColumn, Column> found = new EnumMap<>(SystemColumn.class);
    for (SystemColumn column : SystemColumn.values()) {
      int position = row.positionOf(column.column());
      if (position >= 0) {
        found.put(column, columns.get(position));
      }
    }
    this.systemColumns = Collections.unmodifiableMap(found);
    this.sendersKeys = new byte[columns.size()][];
    for (int i = 0; i < columns.size(); i++) {
      String name = columns.get(i).name();
      if (SystemColumn.named(name) == null
          && !name.equals(rescueColumn)
          && row.positionOf(name) == i) {
        sendersKeys[i] = name.getBytes(UTF_8);
      }
    }
  }

  /**
   * A table that has these columns and no others.
   *
   * @param rescueColumn the column in which the destination keeps what fits no other, if any
   */
  public static TableSchema fixed(List<Column> columns, @Nullable String rescueColumn) {
    return new TableSchema(columns, rescueColumn, true, false);
  }

  /** A table that grows to hold any row. Of its columns, only the system columns matter. */
  public static TableSchema growing(List<String> columnNames) {
    List<Column> columns = new ArrayList<>();
    for (String name : columnNames) {
      SystemColumn system = SystemColumn.named(name);
      if (system != null) {
        columns.add(new Column(name, typeOf(system), true));
      }
    }
    return new TableSchema(columns, null, false, false);
  }

  /** The type that a system column is meant to have. */
  public static ColumnType typeOf(SystemColumn column) {
    return switch (column) {
      case HW_SEQUENCE -> ColumnType.Scalar.BIGINT;
      case HW_RECEIVED_AT -> ColumnType.Scalar.TIMESTAMP;
      default -> ColumnType.Scalar.STRING;
    };
  }

  public ColumnType.Struct row() {
    return row;
  }

  public List<Column> columns() {
    return row.fields();
  }

  public @Nullable String rescueColumn() {
    return rescueColumn;
  }

  /** The same table, with its rescue column as an ordinary one. */
  public TableSchema withoutRescue() {
    return new TableSchema(columns(), null, fixed, ofGateway);
  }

  /** The same table, marked as shown by another gateway. */
  public TableSchema asGateways() {
    return new TableSchema(columns(), rescueColumn, fixed, true);
  }

  public boolean isGateways() {
    return ofGateway;
  }

  public boolean isFixed() {
    return fixed;
  }

  public Map<SystemColumn, Column> systemColumns() {
    return systemColumns;
  }

  /** The UTF-8 name of the column at a position, or null unless senders may fill the column. */
  public byte @Nullable [] sendersKeyAt(int position) {
    return position >= 0 && position < sendersKeys.length ? sendersKeys[position] : null;
  }

  /** The columns as they stand between the brackets of Databricks' CREATE TABLE. */
  public String ddl() {
    return columns().stream().map(Column::ddl).collect(Collectors.joining(", "));
  }

  /** A hash that is the same for equal schemas, in any process. */
  public String fingerprint() {
    return fingerprint.get();
  }

  private String digest() {
    return Hashing.sha256().hashBytes(toBytes()).toString().substring(0, FINGERPRINT_DIGITS);
  }

  /** The form that is kept on disk. */
  public byte[] toBytes() {
    ByteWriter out = new ByteWriter(256).varint((fixed ? FIXED : 0) | (ofGateway ? OF_GATEWAY : 0));
    out.text(Objects.requireNonNullElse(rescueColumn, ""));
    TypeCodec.writeFields(out, columns());
    return out.toArray();
  }

  /** Reads a schema that {@link #toBytes} wrote. */
  public static TableSchema fromBytes(byte[] bytes) {
    ByteReader in = new ByteReader(bytes);
    long flags = in.varint();
    String rescue = in.text();
    return new TableSchema(
        TypeCodec.readFields(in),
        rescue.isEmpty() ? null : rescue,
        (flags & FIXED) != 0,
        (flags & OF_GATEWAY) != 0);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableSchema that
        && fixed == that.fixed
        && ofGateway == that.ofGateway
        && row.equals(that.row)
        && Objects.equals(rescueColumn, that.rescueColumn);
  }

  @Override
  public int hashCode() {
    return Objects.hash(row, rescueColumn, fixed, ofGateway);
  }

  @Override
  public String toString() {
    return ddl();
  }
}
