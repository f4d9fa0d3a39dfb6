package io.headwater.core.destination.database;

import java.time.Instant;

/**
 * Damage that the local database met.
 *
 * @param time by the wall clock, which may have been wrong
 * @param lost the rows that are known to be lost
 * @param summary one line for the operator
 */
public record LocalIncident(Instant time, long lost, boolean moreMayBeMissing, String summary) {}
