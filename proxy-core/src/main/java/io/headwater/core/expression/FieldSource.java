package io.headwater.core.expression;

import org.jspecify.annotations.Nullable;

/** Gives an expression the fields of one record. */
@FunctionalInterface
public interface FieldSource {
  /** The field's value, or null if the record has no such field. */
  @Nullable FieldValue find(FieldName name);
}
