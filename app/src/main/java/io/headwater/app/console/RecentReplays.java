package io.headwater.app.console;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.headwater.app.run.OpenStore;
import io.headwater.app.run.RunningDestination;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.TableProgress;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Follows the dead letters that the console has replayed, to tell which come back. Thread-safe. */
final class RecentReplays {
  /** Past this many, the letters that were replayed first are forgotten. */
  private static final int MAX_LETTERS = 10_000;

  private static final long OUTCOME_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final OpenStore store;
  private final List<RunningDestination> destinations;
  private final Cache<RecordId, Replay> byLetter =
      CacheBuilder.newBuilder().maximumSize(MAX_LETTERS).build();

  /** For each backlog that has replayed records, a sequence that is not below theirs. */
  private final Map<Backlog, Long> queuedThrough = new ConcurrentHashMap<>();

  private record Backlog(RunningDestination destination, TableName table) {}

  /** One replay, which one thread makes. */
  final class Replay {
    private final Instant time = store.clock().now().wallTime();
    private final long lastNumberBefore = store.queue().lastDeadLetter();
    private final Set<Backlog> backlogs = new HashSet<>();

    void note(FiledDeadLetter filed, List<Change.Enqueue> records) {
      byLetter.put(filed.letter().id(), this);
      for (RunningDestination running : destinations) {
        if (running.name().equals(filed.destination())) {
          records.forEach(record -> backlogs.add(new Backlog(running, record.table())));
        }
      }
    }

    /** Waits a few seconds for the destinations to take or reject the records. */
    void awaitOutcome() {
      long deadlineNanos = System.nanoTime() + OUTCOME_NANOS;
      for (Backlog backlog : backlogs) {
        long last = progressOf(backlog).lastSequence();
        queuedThrough.put(backlog, last);
        if (!backlog.destination().forwarder().isPaused()) {
          store.awaitDelivery(backlog.destination().name(), backlog.table(), last, deadlineNanos);
        }
      }
    }
  }

  RecentReplays(OpenStore store, List<RunningDestination> destinations) {
    this.destinations = destinations;
    this.store = store;
  }

  Replay begin() {
    return new Replay();
  }

  /** The time of the replay after which the record became a dead letter again, or null. */
  @Nullable Instant cameBackFrom(FiledDeadLetter filed) {
    Replay replay = byLetter.getIfPresent(filed.letter().id());
    return replay != null && filed.number() > replay.lastNumberBefore ? replay.time : null;
  }

  boolean isAnyQueued() {
    queuedThrough
        .entrySet()
        .removeIf(
            entry -> {
              TableProgress progress = progressOf(entry.getKey());
              return progress.cursor() > entry.getValue() || progress.counts().queued() == 0;
            });
    return !queuedThrough.isEmpty();
  }

  private TableProgress progressOf(Backlog backlog) {
    return store.queue().progress(backlog.destination().name(), backlog.table());
  }
}
