package io.headwater.core.schema;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The type of a column or of a part of one, in Databricks' terms. */
public sealed interface ColumnType {
  /** The type as Databricks' CREATE TABLE writes it. */
  String ddl();

  /** The types with no parts. The names are stored on disk. */
  enum Scalar implements ColumnType {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    STRING,
    BINARY,
    DATE,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    VARIANT;

    @Override
    public String ddl() {
      return name();
    }
  }

  /** An exact number of {@code precision} digits, {@code scale} of them after the point. */
  record Decimal(int precision, int scale) implements ColumnType {
    @Override
    public String ddl() {
      return "DECIMAL(" + precision + "," + scale + ")";
    }
  }

  record ArrayOf(ColumnType element, boolean holdsNulls) implements ColumnType {
    @Override
    public String ddl() {
      return "ARRAY<" + element.ddl() + ">";
    }
  }

  /** Values of one type, by key. */
  record MapOf(ColumnType key, ColumnType value, boolean holdsNulls) implements ColumnType {
    @Override
    public String ddl() {
      return "MAP<" + key.ddl() + ", " + value.ddl() + ">";
    }
  }

  /** A type that Headwater does not know. Its values are sent unchanged. */
  record Other(String ddl) implements ColumnType {}

  /** Named fields, which are found in any letter case. */
  final class Struct implements ColumnType {
    private final List<Column> fields;
    private final List<Integer> required;
    private final Map<String, Integer> positions = new HashMap<>();

    public Struct(List<Column> fields) {
      this.fields = List.copyOf(fields);
      this.required =
          IntStream.range(0, fields.size()).filter(i -> !fields.get(i).nullable()).boxed().toList();
      for (int i = 0; i < fields.size(); i++) {
        positions.put(fields.get(i).name(), i);
        positions.putIfAbsent(fields.get(i).name().toLowerCase(Locale.ROOT), i);
      }
    }

    public List<Column> fields() {
      return fields;
    }

    /** The positions of the fields that are NOT NULL. */
    public List<Integer> required() {
      return required;
    }

    /** The position of the field with this name in any letter case, or -1. */
    public int positionOf(String name) {
      Integer exact = positions.get(name);
      return exact != null ? exact : positions.getOrDefault(name.toLowerCase(Locale.ROOT), -1);
    }

    @Override
    public String ddl() {
      return fields.stream()
          .map(field -> field.ddl(": "))
          .collect(Collectors.joining(", ", "STRUCT<", ">"));
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Struct that && fields.equals(that.fields);
    }

    @Override
    public int hashCode() {
      return fields.hashCode();
    }

    @Override
    public String toString() {
      return ddl();
    }
  }
}
