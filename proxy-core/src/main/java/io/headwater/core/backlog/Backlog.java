package io.headwater.core.backlog;

import io.headwater.core.ingest.Reentry;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.Progress;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** What an operator can do with one destination's queued records. Every call blocks. */
public final class Backlog {
  private final RecordQueue queue;
  private final Reentry reentry;
  private final String destination;

  @FunctionalInterface
  private interface PageAction {
    void apply(List<QueuedRecord> page) throws IOException, Refusal;
  }

  public Backlog(RecordQueue queue, Reentry reentry, String destination) {
    this.queue = queue;
    this.reentry = reentry;
    this.destination = destination;
  }

  /** The tables that have a backlog. */
  public List<Progress> tables() {
    return queue.progress(destination).stream()
        .filter(progress -> progress.counts().queued() > 0)
        .toList();
  }

  /** Hands over a table's queued records, in order. They stay queued. */
  public void export(TableName table, Sink<TableRecord> sink) throws IOException, Refusal {
    eachPage(
        table,
        page -> {
          for (QueuedRecord record : page) {
            sink.accept(new TableRecord(table, record));
          }
        });
  }

  /** Queues records from elsewhere, all or none. They keep their ids and get new sequences. */
  public void importAll(List<TableRecord> records) throws Refusal {
    List<Change> changes = new ArrayList<>();
    long bytes = 0;
    for (TableRecord imported : records) {
      QueuedRecord record = imported.record();
      reentry.requireRecord(record.envelope().routing(), record.payload());
      Change change =
          new Change.Enqueue(
              imported.table(), RecordGroup.of(record.id(), record.envelope(), record.payload()));
      bytes += change.bytes();
      queue.admit(imported.table(), record.envelope(), bytes);
      changes.add(change);
    }
    Pages.write(queue, changes);
  }

  /** Moves a backlog to the end of another table, each page in one write. Returns how many. */
  public long move(TableName from, TableName to, Sink<Long> progress) throws IOException, Refusal {
    AtomicLong moved = new AtomicLong();
    eachPage(
        from,
        page -> {
          Pages.requireTable(queue, to, page.get(0).envelope());
          List<Change> changes = new ArrayList<>();
          changes.add(
              new Change.Withdraw(
                  destination,
                  from,
                  new SequenceRange(page.get(0).sequence(), lastSequence(page)),
                  to));
          page.forEach(
              record ->
                  changes.add(
                      new Change.Enqueue(
                          to,
                          RecordGroup.of(
                              record.id(), naming(to, record.envelope()), record.payload()))));
          Pages.write(queue, changes);
          progress.accept(moved.addAndGet(page.size()));
        });
    return moved.get();
  }

  /** Discards a table's queued records up to a sequence, counts them, and returns how many. */
  public long clear(TableName table, long throughSequence) throws Refusal {
    Progress before = queue.progress(destination, table);
    long last = Math.min(throughSequence, before.lastSequence());
    if (last < before.cursor()) {
      return 0;
    }
    Pages.write(
        queue,
        List.of(
            new Change.Discard(
                destination,
                table,
                new SequenceRange(before.cursor(), last),
                DiscardReason.CLEARED)));
    return cleared(queue.progress(destination, table)) - cleared(before);
  }

  /** Each page is a stretch of queued records with no gap. Those that come meanwhile are left. */
  private void eachPage(TableName table, PageAction action) throws IOException, Refusal {
    long last = queue.progress(destination, table).lastSequence();
    long next = 1;
    while (true) {
      SequenceSet settled = queue.progress(destination, table).settled();
      List<QueuedRecord> page = new ArrayList<>();
      List<QueuedRecord> found =
          queue.read(table, settled.nextMissing(next), Pages.MAX_RECORDS, Pages.MAX_BYTES);
      if (found.isEmpty() || found.get(0).sequence() > last) {
        return;
      }
      for (QueuedRecord record : found) {
        if (record.sequence() != found.get(0).sequence() + page.size()
            || record.sequence() > last
            || settled.contains(record.sequence())) {
          break;
        }
        page.add(record);
      }
      next = found.get(0).sequence() + Math.max(1, page.size());
      if (!page.isEmpty()) {
        action.apply(page);
      }
    }
  }

  /** So that a later replay does not route the record back. */
  private static Envelope naming(TableName table, Envelope old) {
    Routing routing = old.routing();
    return new Envelope(
        old.sender(),
        old.source(),
        old.headers(),
        new Routing(table.name(), routing.route(), routing.format(), routing.destinations()),
        old.receipt());
  }

  private static long lastSequence(List<QueuedRecord> page) {
    return page.get(page.size() - 1).sequence();
  }

  private static long cleared(Progress progress) {
    return progress.discards().getOrDefault(DiscardReason.CLEARED, 0L);
  }
}
