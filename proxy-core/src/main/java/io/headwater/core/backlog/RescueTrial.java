package io.headwater.core.backlog;

import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when a table's rescue column starts to act, which can be minutes after its tag shows.
 * Until then each row that needs it costs a stream, so one dead letter is tried at a time, and the
 * rest follow once that one is delivered.
 */
final class RescueTrial {
  private static final long FIRST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(4);
  private static final long LONGEST_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** Three times the delay that Databricks allows for. Then every letter gets one last try. */
  private static final long LENGTH_NANOS = TimeUnit.MINUTES.toNanos(15);

  private enum Admits {
    NONE,
    ONE,
    ALL
  }

  /** The dead letter on trial, and the table's last sequence just after it was queued. */
  private record Sent(RecordId id, long lastSequence) {}

  private final RecordQueue queue;
  private final String destination;
  private final TableName table;
  private final long endNanos;
  private long dueNanos;
  private long waitNanos = FIRST_WAIT_NANOS;
  private Admits admits = Admits.NONE;

  private @Nullable RecordId chosen;
  private @Nullable Sent sent;
  private boolean isLastPass;

  RescueTrial(RecordQueue queue, String destination, TableName table, long nowNanos) {
    this.queue = queue;
    this.destination = destination;
    this.table = table;
    this.endNanos = nowNanos + LENGTH_NANOS;
    this.dueNanos = nowNanos;
  }

  /** Whether the trial needs a pass over the dead letters. Call it before every pass. Blocks. */
  boolean prepare(long nowNanos) throws IOException {
    chosen = null;
    TableProgress progress = queue.progress(destination, table);
    if (sent != null) {
      if (progress.cursor() <= sent.lastSequence()) {
        return false;
      }
      admits = isDeadLetter(sent.id()) ? Admits.NONE : Admits.ALL;
      sent = null;
    }
    if (nowNanos - endNanos >= 0) {
      admits = Admits.ALL;
      isLastPass = true;
    } else if (admits == Admits.NONE
        && nowNanos - dueNanos >= 0
        && progress.counts().deadLetters() > 0) {
      admits = Admits.ONE;
    }
    return admits != Admits.NONE;
  }

  /** Whether a dead letter that needs the rescue column may be queued in this pass. */
  boolean admits(RecordId id) {
    if (admits == Admits.ONE && chosen == null) {
      chosen = id;
    }
    return admits == Admits.ALL || id.equals(chosen);
  }

  /** Moves the trial on. Call it after a pass whose writes all succeeded. */
  void passed(long nowNanos) {
    if (chosen != null) {
      sent = new Sent(chosen, queue.progress(destination, table).lastSequence());
    }
    if (admits != Admits.NONE) {
      admits = Admits.NONE;
      dueNanos = nowNanos + waitNanos;
      waitNanos = Math.min(LONGEST_WAIT_NANOS, 2 * waitNanos);
    }
  }

  /** Whether the pass that was last prepared ends the trial. */
  boolean isOver() {
    return isLastPass;
  }

  /** Whether the tried record is a dead letter: rejected again, or refused by a full queue. */
  private boolean isDeadLetter(RecordId id) throws IOException {
    for (long after = 0; ; ) {
      List<FiledDeadLetter> page =
          queue.deadLetters(after, BacklogOperations.PAGE_RECORDS, BacklogOperations.PAGE_BYTES);
      if (page.isEmpty()) {
        return false;
      }
      if (page.stream().anyMatch(filed -> filed.letter().id().equals(id))) {
        return true;
      }
      after = page.get(page.size() - 1).number();
    }
  }
}
