package io.headwater.core.status;

import java.util.List;

/**
 * How one of the config's {@code sources} is doing. A record is one poll or one change of a value.
 *
 * @param stored records that are durable
 * @param deadLetters records kept as dead letters
 * @param ignored records that a route ignores or filters out
 * @param dropped records that were read and could not be stored, as when the queue is full
 * @param gaps the times that data was missed: a poll that failed, or notifications that are gone
 * @param overflows the times that the server's own queue for a value had overflowed
 * @param connections the times that the source was reached after being unreachable or new
 * @param failingPoints how many points or nodes cannot be read now
 * @param failures the first {@link #MAX_FAILURES} of those, with their causes
 */
public record SourceStatus(
    String name,
    String type,
    String url,
    State state,
    String lastError,
    String advice,
    long stored,
    long deadLetters,
    long ignored,
    long dropped,
    long gaps,
    long overflows,
    long connections,
    int failingPoints,
    List<PointFailure> failures)
    implements ConnectorStatus {

  public static final int MAX_FAILURES = 20;

  public record PointFailure(String point, String error) {}
}
