package io.headwater.storage.salvage;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One occasion on which the store found damage and salvaged itself.
 *
 * @param number rises from 1
 * @param time by the wall clock, which may have been wrong
 * @param damage what was found
 * @param keptIn where the damaged files were put, or null if none was. Later incidents may have
 *     pushed them out.
 * @param losses what is known to be lost, counted as discarded
 * @param moreMayBeMissing an unknown number of the newest records may be lost too, so the store
 *     took a new identity
 */
public record Incident(
    long number,
    Instant time,
    String damage,
    @Nullable String keptIn,
    List<Loss> losses,
    boolean moreMayBeMissing) {

  /**
   * What one table lost.
   *
   * @param table null for the dead letters that had none
   * @param records undelivered records
   * @param ranges their sequences: the first {@link #MAX_RANGES} ranges
   */
  public record Loss(
      @Nullable TableName table, long records, List<SequenceRange> ranges, long deadLetters) {
    static final int MAX_RANGES = 32;

    public Loss {
      ranges = List.copyOf(ranges.subList(0, Math.min(ranges.size(), MAX_RANGES)));
    }

    String summary() {
      String sequences =
          ranges.stream()
              .map(range -> range.first() + "-" + range.last())
              .collect(Collectors.joining(", ", " (sequences ", ")"));
      return Objects.toString(table, "no table")
          + " lost "
          + records
          + " records"
          + (ranges.isEmpty() ? "" : sequences)
          + (deadLetters == 0 ? "" : " and " + deadLetters + " dead letters");
    }
  }

  /** The records and dead letters that are known to be lost. */
  public long lost() {
    return losses.stream().mapToLong(loss -> loss.records() + loss.deadLetters()).sum();
  }

  /** Describes the incident in one line for the operator. */
  public String summary() {
    return "The queue was damaged, and all that was readable is saved: "
        + damage
        + ". "
        + (losses.isEmpty()
            ? "No record is known to be lost"
            : losses.stream().map(Loss::summary).collect(Collectors.joining("; ")))
        + "."
        + (moreMayBeMissing
            ? " An unknown number of the newest records may be missing, so the store has a new id."
            : "")
        + (keptIn == null ? "" : " The damaged files are in " + keptIn + ".");
  }
}
