package io.headwater.app.problems;

import io.headwater.core.queue.DiscardReason;
import io.headwater.core.status.DiskForecast;
import io.headwater.core.status.GatewayStatus;
import io.headwater.core.status.GatewayStatus.Damage;
import io.headwater.core.status.Problem;
import io.headwater.core.status.ProblemKind;
import io.headwater.core.status.TableStatus;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The problems of the queue and its disk. */
final class QueueProblems {
  private static final String QUEUE = "queue";
  private static final String MAKE_ROOM =
      "Get delivery going, free disk space or raise queue.max_size. If dead letters fill the queue,"
          + " replay or purge them.";

  private static final Duration DISCARDS_SHOWN = Duration.ofMinutes(2);
  private static final Duration DAMAGE_SHOWN = Duration.ofDays(7);
  private static final Duration SHORT_FORECAST = Duration.ofDays(2);
  private static final int MAX_NAMED_DISCARDS = 3;

  private final DiscardHistory discards;

  /** When each incident stops being a problem, so that setting the clock does not end it. */
  private final Map<Damage, Long> damageEndNanos = new HashMap<>();

  QueueProblems(DiscardHistory discards) {
    this.discards = discards;
  }

  List<Problem> find(Observation now, boolean isBacklogPilingUp) {
    List<Problem> found = new ArrayList<>();
    String fault = now.queue().fault();
    if (fault != null) {
      found.add(
          Problem.error(
              ProblemKind.DISK_FAULT,
              QUEUE,
              "The queue cannot be written, so senders are refused",
              fault,
              "Check the disk of the data directory: its free space, its mount and the kernel's"
                  + " log."));
    }
    List<Problem> overflows = overflows(now);
    found.addAll(overflows);
    if (overflows.isEmpty()) {
      shortOfRoom(now, isBacklogPilingUp).ifPresent(found::add);
    }
    damage(now).ifPresent(found::add);
    deadLetters(now).ifPresent(found::add);
    return found;
  }

  /** What a full queue does now. With {@code drop_oldest} on one destination, it may do both. */
  private List<Problem> overflows(Observation now) {
    List<Problem> found = new ArrayList<>();
    String lost =
        discards.all().stream()
            .filter(
                one ->
                    one.reason() == DiscardReason.QUEUE_FULL
                        || one.reason() == DiscardReason.OVERWRITTEN)
            .filter(one -> one.ago().compareTo(DISCARDS_SHOWN) < 0)
            .limit(MAX_NAMED_DISCARDS)
            .map(Discard::inWords)
            .collect(Collectors.joining(" "));
    if (!lost.isEmpty()) {
      String cause = now.noRoom() == null ? lost : Text.sentence(now.noRoom()) + " " + lost;
      found.add(
          Problem.error(
              ProblemKind.DISCARDING, QUEUE, "Records are being discarded", cause, MAKE_ROOM));
    }
    String pushback = now.queue().pushback();
    if (pushback != null) {
      found.add(
          Problem.error(
              ProblemKind.PUSHING_BACK, QUEUE, "Senders are pushed back", pushback, MAKE_ROOM));
    }
    return found;
  }

  private static Optional<Problem> shortOfRoom(Observation now, boolean isBacklogPilingUp) {
    GatewayStatus.Queue queue = now.queue();
    String room =
        "It takes %s and has room for %s. When that runs out, %s."
            .formatted(
                Sizes.format(queue.usedBytes()),
                Sizes.format(queue.roomBytes()),
                switch (now.whenFull()) {
                  case BLOCK -> "senders must wait";
                  case DROP_NEW -> "new records are dropped";
                  case DROP_OLDEST -> "the oldest records are overwritten";
                });
    if (queue.forecast().state() == DiskForecast.State.FULL) {
      return Optional.of(
          Problem.error(
              ProblemKind.QUEUE_FULL, QUEUE, "The queue is full, or nearly", room, MAKE_ROOM));
    }
    Long seconds = queue.forecast().seconds();
    if (!isBacklogPilingUp || seconds == null || seconds >= SHORT_FORECAST.toSeconds()) {
      return Optional.empty();
    }
    String summary =
        "With no delivery, the queue may be full in " + Text.span(Duration.ofSeconds(seconds));
    return Optional.of(Problem.warning(ProblemKind.DISK_FILLING, QUEUE, summary, room, MAKE_ROOM));
  }

  private Optional<Problem> damage(Observation now) {
    damageEndNanos.keySet().retainAll(now.damage());
    return now.damage().stream()
        // A clock that is not set cannot tell the age of an incident that lies in its future.
        .filter(one -> now.isClockSet() || !Instant.parse(one.time()).isAfter(now.time()))
        .filter(
            one -> damageEndNanos.computeIfAbsent(one, seen -> endOf(seen, now)) - now.nanos() > 0)
        .max(Comparator.comparing(Damage::time))
        .map(
            latest ->
                Problem.warning(
                        ProblemKind.DAMAGE,
                        QUEUE,
                        "The store met damage",
                        latest.summary(),
                        "Run `headwater queue verify`, and replace the disk or card if it happens"
                            + " again.")
                    .beganAt(latest.time()));
  }

  private static long endOf(Damage damage, Observation now) {
    long age = Duration.between(Instant.parse(damage.time()), now.time()).toSeconds();
    return now.nanos() + TimeUnit.SECONDS.toNanos(DAMAGE_SHOWN.toSeconds() - Math.max(0, age));
  }

  private static Optional<Problem> deadLetters(Observation now) {
    List<TableStatus> tables =
        now.deliveries().stream()
            .flatMap(delivery -> delivery.tables().stream())
            .filter(table -> table.counts().deadLetters() > 0)
            .toList();
    long letters = tables.stream().mapToLong(table -> table.counts().deadLetters()).sum();
    return tables.stream()
        .max(Comparator.comparing(table -> table.counts().deadLetters()))
        .map(
            most ->
                Problem.warning(
                    ProblemKind.DEAD_LETTERS,
                    QUEUE,
                    "The queue keeps " + Text.plural(letters, "dead letter"),
                    "They could not be delivered as sent. The most, %d, are those of %s for %s."
                        .formatted(most.counts().deadLetters(), most.table(), most.destination()),
                    "See the reasons with `headwater dead-letters list`, fix the route or the"
                        + " table, and replay or purge them."));
  }
}
