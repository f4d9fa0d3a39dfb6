package io.headwater.storage.salvage;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import java.io.IOException;
import java.util.List;

/**
 * What a reading of all the store's files found.
 *
 * @param values the stored values that were checked, the damaged ones included
 * @param problems one line for each damaged or missing file
 * @param moreMayBeMissing an unknown number of the newest records may be lost too
 */
public record StoreReport(
    int files,
    long bytes,
    long values,
    long damagedValues,
    List<Table> tables,
    List<String> problems,
    boolean moreMayBeMissing) {

  /**
   * One table's undelivered records.
   *
   * @param missing those that no file has in a readable form
   * @param missingRanges their sequences
   * @param damagedFiles the files that are damaged or gone, and may have held its records
   */
  public record Table(
      TableName table,
      long readable,
      long missing,
      List<SequenceRange> missingRanges,
      int damagedFiles) {}

  /** Is told the progress after each file. It may throw to stop the check. */
  @FunctionalInterface
  public interface ProgressListener {
    ProgressListener NONE = (done, total) -> {};

    void checked(long doneBytes, long totalBytes) throws IOException;
  }

  public boolean isSound() {
    return problems.isEmpty()
        && !moreMayBeMissing
        && tables.stream().allMatch(table -> table.missing() == 0);
  }
}
