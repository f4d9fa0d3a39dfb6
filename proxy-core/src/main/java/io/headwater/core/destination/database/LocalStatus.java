package io.headwater.core.destination.database;

import java.util.List;

/**
 * The local database, as last seen.
 *
 * @param usedBytes the size of all its files
 * @param deletedByRetention rows, since the database was made
 * @param incidents oldest first
 */
public record LocalStatus(
    long usedBytes, long deletedByRetention, long deletedByMaxSize, List<LocalIncident> incidents) {
  public static final LocalStatus EMPTY = new LocalStatus(0, 0, 0, List.of());
}
