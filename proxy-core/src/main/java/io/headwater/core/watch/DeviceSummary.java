package io.headwater.core.watch;

import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one device. The counts begin at the process's start, and times are for display.
 *
 * @param sender as it last came
 * @param quiet the time since it was last heard; null if it is known only from the store
 * @param knownFor the time since it was first heard; null if it has records from before the start
 * @param deadLetters those made since the start, once for each destination and attempt
 * @param tables the last few that it wrote, the latest first
 * @param lastRefusal why its last refused message, dead letter or connection was not taken, or null
 * @param earlierRefusals the latest with other causes than the last, newest first
 * @param lastTurnedAway the last refusal that was no dead letter
 * @param clash the addresses that keep taking its MQTT client id from each other, or null
 * @param clockSkew its route's time field less the time of receipt, or null
 * @param lastLeftOut when a message or a record was last ignored, filtered, empty or a duplicate
 * @param lastDropped when {@code drop_new} last dropped one of its records
 */
public record DeviceSummary(
    String name,
    Sender sender,
    Instant lastSeen,
    @Nullable Duration quiet,
    @Nullable Duration knownFor,
    @Nullable Silence silence,
    long accepted,
    long refused,
    long deadLetters,
    OmissionCounts omissions,
    List<TableUse> tables,
    @Nullable Note lastRefusal,
    List<Note> earlierRefusals,
    @Nullable Note lastTurnedAway,
    @Nullable Note clash,
    @Nullable Duration clockSkew,
    @Nullable Instant lastLeftOut,
    @Nullable Instant lastDropped,
    @Nullable Instant lastDelivered) {

  public record Note(Instant time, String text) {}

  /**
   * A table that the device wrote, and when it last did.
   *
   * @param destinations as in {@link Routing}
   * @param unroutedSource the source of a message that went to the {@code unrouted_table}, or null
   */
  public record TableUse(
      TableName table, List<String> destinations, @Nullable String unroutedSource, Instant time) {}

  public Protocol protocol() {
    return sender.protocol();
  }

  public @Nullable TableName lastTable() {
    return tables.isEmpty() ? null : tables.get(0).table();
  }
}
