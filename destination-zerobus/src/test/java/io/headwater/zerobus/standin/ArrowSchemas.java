package io.headwater.zerobus.standin;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** The Arrow field that Zerobus expects for a column, and its judgement of a stream's schema. */
final class ArrowSchemas {
  private static final Set<ScalarRules> REFUSED_KEYS =
      Set.of(ScalarRules.FLOAT, ScalarRules.DOUBLE, ScalarRules.BINARY, ScalarRules.VARIANT);

  private ArrowSchemas() {}

  /** The causes of a refusal, with commas between them. Empty if the fields fit. */
  static String mismatches(StandInSchema table, List<Field> sent) {
    List<String> names = List.copyOf(table.row().fields().keySet());
    Set<String> causes = new TreeSet<>();
    int previous = -1;
    for (Field field : sent) {
      int position = names.indexOf(field.getName());
      if (position < 0) {
        causes.add("FIELD_NOT_IN_TABLE");
        continue;
      }
      if (position <= previous) {
        causes.add("FIELD_OUT_OF_ORDER");
      }
      previous = position;
      StandInType.Field column = table.row().fields().get(field.getName());
      if (!isConvertible(column.type()) || !field(column).equals(field)) {
        causes.add("TYPE_INCOMPATIBLE");
      }
    }
    List<String> sentNames = sent.stream().map(Field::getName).toList();
    if (table.row().fields().values().stream()
        .anyMatch(column -> !column.nullable() && !sentNames.contains(column.name()))) {
      causes.add("MISSING_REQUIRED_COLUMN");
    }
    if (sent.size() > names.size()) {
      causes.add("FIELD_COUNT_MISMATCH");
    }
    return String.join(",", causes);
  }

  static List<Field> fields(StandInType.Struct struct) {
    return struct.fields().values().stream().map(ArrowSchemas::field).toList();
  }

  private static Field field(StandInType.Field column) {
    return field(column.name(), column.type(), column.nullable());
  }

  private static Field field(String name, StandInType type, boolean nullable) {
    ArrowType arrowType = ArrowType.Struct.INSTANCE;
    List<Field> children = List.of();
    if (type instanceof StandInType.Struct struct) {
      children = fields(struct);
    } else if (type instanceof StandInType.ArrayOf array) {
      arrowType = ArrowType.List.INSTANCE;
      children = List.of(field("item", array.element(), true));
    } else if (type instanceof StandInType.MapOf map) {
      arrowType = new ArrowType.Map(false);
      List<Field> pair =
          List.of(field("keys", map.key(), false), field("values", map.value(), true));
      children =
          List.of(new Field("entries", FieldType.notNullable(ArrowType.Struct.INSTANCE), pair));
    } else if (type == ScalarRules.VARIANT) {
      children =
          List.of(
              field("metadata", ScalarRules.BINARY, false),
              field("value", ScalarRules.BINARY, false));
    } else {
      arrowType =
          type instanceof ScalarRules scalar ? arrowType(scalar) : ArrowType.LargeUtf8.INSTANCE;
    }
    return new Field(name, new FieldType(nullable, arrowType, null), children);
  }

  private static ArrowType arrowType(ScalarRules type) {
    return switch (type) {
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case BYTE -> new ArrowType.Int(8, true);
      case SHORT -> new ArrowType.Int(16, true);
      case INT -> new ArrowType.Int(32, true);
      case LONG -> new ArrowType.Int(64, true);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case STRING -> ArrowType.LargeUtf8.INSTANCE;
      case BINARY -> ArrowType.LargeBinary.INSTANCE;
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
      case TIMESTAMP_NTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
      case VARIANT -> ArrowType.Struct.INSTANCE;
    };
  }

  /** Whether the schema converter of Databricks' SDK has an Arrow type for it. */
  private static boolean isConvertible(StandInType type) {
    if (type instanceof StandInType.Struct struct) {
      return struct.fields().values().stream().allMatch(field -> isConvertible(field.type()));
    }
    if (type instanceof StandInType.ArrayOf array) {
      return isElement(array.element());
    }
    if (type instanceof StandInType.MapOf map) {
      return !REFUSED_KEYS.contains(map.key()) && isElement(map.key()) && isElement(map.value());
    }
    return true;
  }

  private static boolean isElement(StandInType type) {
    return !(type instanceof StandInType.ArrayOf || type instanceof StandInType.MapOf)
        && isConvertible(type);
  }
}
