package io.headwater.core.derive;

import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A derived table's place in its source: what it has read since its last commit, and what next. */
final class SourceCursor {
  private static final Logger LOG = LoggerFactory.getLogger(SourceCursor.class);
  private static final int PAGE_RECORDS = 2000;
  private static final int PAGE_BYTES = 256 * Sizes.KB;

  private final RecordQueue queue;
  private final String name;
  private final String key;
  private final TableName from;
  private final List<DeadLetter> letters = new ArrayList<>();
  private long firstUnsaved;
  private long next;
  private long others;
  private long letterBytes;

  SourceCursor(DerivedTable table, RecordQueue queue) {
    this.queue = queue;
    this.name = table.name();
    this.key = queue.destinationKey(name);
    this.from = table.from();
    this.next = progress().cursor();
    this.firstUnsaved = next;
  }

  TableProgress progress() {
    return queue.progress(name, from);
  }

  /** Whether it has read, or need not read, every record of a moment. */
  boolean hasRead(TableProgress progress) {
    return progress.settled().nextMissing(next) > progress.lastSequence();
  }

  /** Whether an operator or a full queue took the next record, so that a range must end here. */
  boolean mustSkip(TableProgress progress) {
    return progress.settled().contains(next);
  }

  /**
   * Reads the next records that wait, with no gap among them. Blocks. If it {@link #mustSkip}, what
   * was read before must be saved.
   */
  List<QueuedRecord> read(TableProgress progress) throws IOException, Refusal {
    if (progress.cursor() < firstUnsaved) {
      throw new IOException("the queue has gone back to an earlier commit");
    }
    if (!hasUnsaved()) {
      next = progress.settled().nextMissing(next);
      firstUnsaved = next;
    }
    long last = Math.min(progress.lastSequence(), progress.settled().nextPresent(next) - 1);
    if (next > last) {
      return List.of();
    }
    List<QueuedRecord> page = queue.read(from, next, PAGE_RECORDS, PAGE_BYTES);
    int count = 0;
    while (count < page.size()
        && page.get(count).sequence() == next + count
        && next + count <= last) {
      count++;
    }
    if (count == 0) {
      writeOff(page.isEmpty() ? last : Math.min(last, page.get(0).sequence() - 1));
    }
    return page.subList(0, count);
  }

  boolean waitsFor(QueuedRecord record) {
    return record.envelope().routing().isFor(key);
  }

  void pass(boolean wasOwn) {
    others += wasOwn ? 0 : 1;
    next++;
  }

  void reject(QueuedRecord record, String reason) {
    DeadLetter letter = RowBatch.deadLetter(from, record, reason);
    letters.add(letter);
    letterBytes += letter.bytes();
    pass(true);
  }

  boolean hasUnsaved() {
    return next > firstUnsaved;
  }

  long unsavedBytes() {
    return letterBytes;
  }

  /** Hands over the cursor's move. If its write fails, this cursor must be dropped. */
  void drainTo(List<Change> changes) {
    if (hasUnsaved()) {
      SequenceRange range = new SequenceRange(firstUnsaved, next - 1);
      changes.add(new Change.Deliver(name, from, range, others, List.copyOf(letters), Set.of()));
    }
    firstUnsaved = next;
    others = 0;
    letters.clear();
    letterBytes = 0;
  }

  /** Counts records that the disk lacks as lost, unless they were discarded during the read. */
  private void writeOff(long last) throws Refusal {
    if (mustSkip(progress())) {
      return;
    }
    LOG.error("Records are missing from the disk: table={} first={} last={}", from, next, last);
    SequenceRange range = new SequenceRange(next, last);
    queue.writeAndWait(
        List.of(
            new Change.Discard(
                name, from, range, Change.Discard.UNKNOWN, DiscardReason.DAMAGED_DISK)));
  }
}
