package io.headwater.core.status;

import io.headwater.core.watch.Omission;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A count of each {@link Omission}. */
public record OmissionTotals(
    long ignored,
    long filtered,
    long empty,
    long skippedLines,
    long duplicate,
    long droppedWhenFull,
    long droppedFields,
    long credentialsLeftOut) {
  public static OmissionTotals of(ToLongFunction<Omission> count) {
    return new OmissionTotals(
        count.applyAsLong(Omission.IGNORED),
        count.applyAsLong(Omission.FILTERED),
        count.applyAsLong(Omission.EMPTY),
        count.applyAsLong(Omission.SKIPPED_LINES),
        count.applyAsLong(Omission.DUPLICATE),
        count.applyAsLong(Omission.DROPPED_WHEN_FULL),
        count.applyAsLong(Omission.DROPPED_FIELDS),
        count.applyAsLong(Omission.CREDENTIALS_LEFT_OUT));
  }

  public long count(Omission kind) {
    return switch (kind) {
      case IGNORED -> ignored;
      case FILTERED -> filtered;
      case EMPTY -> empty;
      case SKIPPED_LINES -> skippedLines;
      case DUPLICATE -> duplicate;
      case DROPPED_WHEN_FULL -> droppedWhenFull;
      case DROPPED_FIELDS -> droppedFields;
      case CREDENTIALS_LEFT_OUT -> credentialsLeftOut;
    };
  }

  /** The counts that are not 0, such as {@code 3 filtered, 1 empty}. */
  public String inWords() {
    return Stream.of(Omission.values())
        .filter(kind -> count(kind) > 0)
        .map(kind -> count(kind) + " " + kind.phrase())
        .collect(Collectors.joining(", "));
  }
}
