package io.headwater.core.fit;

import io.headwater.core.fit.convert.Misfit;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * Decides the outcome of each misfit in one row. A misfit makes the row unfit, unless the rescue
 * column takes the field or the destination is left to judge. A value that the destination would
 * store wrongly always makes the row unfit.
 */
final class MisfitPolicy {
  private static final int MAX_TYPE_CHARS = 300;

  private final boolean tolerant;
  private boolean rescued;
  private boolean hasWaivedAny;

  MisfitPolicy(boolean tolerant) {
    this.tolerant = tolerant;
  }

  /** Whether the rescue column would take the top-level field that is being read. */
  boolean isRescued() {
    return rescued;
  }

  void setRescued(boolean rescued) {
    this.rescued = rescued;
  }

  /** Leaves a misfit in the row. */
  void waive() {
    hasWaivedAny = true;
  }

  boolean hasWaivedAny() {
    return hasWaivedAny;
  }

  void secondField(ColumnPath column, String field) throws UnfitException {
    if (isFatal(false)) {
      throw new UnfitException(
          "two fields, one of them " + Text.quote(field) + ", are for the column " + quote(column));
    }
  }

  void noColumn(ColumnPath field, String value) throws UnfitException {
    if (isFatal(true)) {
      throw new UnfitException(
          "the table has no column for the field %s, which holds %s"
              .formatted(quote(field), Text.quote(value)));
    }
  }

  void noValue(@Nullable ColumnPath parent, Column column) throws UnfitException {
    if (isFatal(true)) {
      throw new UnfitException(
          "the column %s is %s NOT NULL, and the row has no value for it"
              .formatted(quote(new ColumnPath(parent, column.name())), column.type().ddl()));
    }
  }

  void misfit(ColumnPath column, ColumnType type, String value, Misfit misfit)
      throws UnfitException {
    if (!misfit.isRescuable() || isFatal(true)) {
      String ddl = Text.printable(Text.shorten(type.ddl(), MAX_TYPE_CHARS));
      throw new UnfitException(
          "the column %s is %s, and %s does not fit%s"
              .formatted(quote(column), ddl, Text.quote(value), misfit.suffix()));
    }
  }

  /** Whether a misfit makes the row unfit. If not, the misfit is noted as waived. */
  private boolean isFatal(boolean rescuable) {
    boolean isWaived = tolerant || (rescuable && rescued);
    hasWaivedAny |= isWaived;
    return !isWaived;
  }

  private static String quote(ColumnPath path) {
    return Text.quote(path.toString());
  }
}
