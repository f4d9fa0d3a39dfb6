package io.headwater.core.watch;

import io.headwater.core.model.Protocol;
import io.headwater.core.model.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one device since the process started. The times are for display.
 *
 * @param lastRefusal why its last refused message, dead letter or connection was not taken, or null
 * @param earlierRefusals the latest with other causes than the last, newest first
 * @param clash the addresses that keep taking its MQTT client id from each other, or null
 * @param clockSkew its route's time field less the time of receipt, or null
 */
public record DeviceSummary(
    String name,
    Protocol protocol,
    Instant lastSeen,
    long accepted,
    long refused,
    long deadLetters,
    OmissionCounts omissions,
    @Nullable TableName lastTable,
    @Nullable Note lastRefusal,
    List<Note> earlierRefusals,
    @Nullable Note clash,
    @Nullable Duration clockSkew,
    @Nullable Instant lastDelivered) {

  public record Note(Instant time, String text) {}
}
