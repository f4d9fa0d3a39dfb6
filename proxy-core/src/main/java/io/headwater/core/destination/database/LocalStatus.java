package io.headwater.core.destination.database;

import java.time.Instant;
import java.util.List;

/**
 * The last measured state of the local database.
 *
 * @param usedBytes the size of all its files
 * @param deletedByRetention rows, since the database was made
 * @param incidents oldest first
 */
public record LocalStatus(
    long usedBytes, long deletedByRetention, long deletedByMaxSize, List<LocalIncident> incidents) {
  public static final LocalStatus EMPTY = new LocalStatus(0, 0, 0, List.of());

  /**
   * Damage that the local database met.
   *
   * @param time by the wall clock, which may have been wrong
   * @param lost the rows that are known to be lost
   * @param summary one line for the operator
   */
  public record LocalIncident(Instant time, long lost, boolean moreMayBeMissing, String summary) {}
}
