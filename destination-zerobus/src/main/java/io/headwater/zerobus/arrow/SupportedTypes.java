package io.headwater.zerobus.arrow;

import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.EnumSet;
import java.util.Set;

/** The types that Zerobus is known to take as Arrow: those of its SDK's converter, less DECIMAL. */
final class SupportedTypes {
  private static final Set<Scalar> NOT_KEYS =
      EnumSet.of(Scalar.FLOAT, Scalar.DOUBLE, Scalar.BINARY, Scalar.VARIANT);

  private SupportedTypes() {}

  static void require(String path, ColumnType type) throws NotEncodableException {
    ColumnPart part = new ColumnPart(path, type);
    if (type instanceof ColumnType.Struct struct && !struct.fields().isEmpty()) {
      for (Column field : struct.fields()) {
        require(path + "." + field.name(), field.type());
      }
    } else if (type instanceof ColumnType.ArrayOf array) {
      requireElement(part, array.element());
    } else if (type instanceof ColumnType.MapOf map) {
      if (!(map.key() instanceof Scalar key) || NOT_KEYS.contains(key)) {
        throw part.refusal("and Zerobus takes no map with such keys as Arrow");
      }
      requireElement(part, map.value());
    } else if (!(type instanceof Scalar)) {
      throw part.refusal("which Zerobus is not known to take as Arrow");
    }
  }

  private static void requireElement(ColumnPart container, ColumnType element)
      throws NotEncodableException {
    if (element instanceof ColumnType.ArrayOf || element instanceof ColumnType.MapOf) {
      throw container.refusal("and Zerobus takes no array or map directly inside one as Arrow");
    }
    require(container.path() + "[]", element);
  }
}
