package io.headwater.app.run;

import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SideState;
import io.headwater.core.queue.TableProgress;
import io.headwater.storage.RocksQueue;
import io.headwater.storage.salvage.Incident;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Queues rows in the dead-letter table for what the store lost, once for each incident. */
final class LossReporter {
  private static final String NAMESPACE = "dead-letter-table";

  private final RocksQueue queue;
  private final String destination;
  private final DeadLetterTable table;
  private long reported;

  LossReporter(RocksQueue queue, String destination, DeadLetterTable table) throws IOException {
    this.queue = queue;
    this.destination = destination;
    this.table = table;
    this.reported = SideState.readNumber(queue, NAMESPACE, destination);
  }

  /** Queues rows for the incidents that are not yet reported. Blocks. */
  void runOnce() {
    for (Incident incident : queue.incidents()) {
      if (incident.number() > reported) {
        List<Change> changes = rowsFor(incident);
        byte[] number = new ByteWriter(4).varint(incident.number()).toArray();
        changes.add(new Change.SetState(NAMESPACE, destination, number));
        queue.write(changes).join();
        reported = incident.number();
      }
    }
  }

  private List<Change> rowsFor(Incident incident) {
    String when = " (damage found at " + incident.time() + ")";
    List<Change> rows = new ArrayList<>();
    for (Incident.Loss loss : incident.losses()) {
      for (SequenceRange range : loss.ranges()) {
        rows.add(table.row("lost", loss.table(), range, "the disk no longer has them" + when));
      }
      if (loss.deadLetters() > 0) {
        String reason = "the disk no longer has " + loss.deadLetters() + " dead letters";
        rows.add(table.row("lost", loss.table(), null, reason + when));
      }
    }
    if (incident.moreMayBeMissing()) {
      String missing = "an unknown number of the newest records may be missing";
      String settled = "they were settled before the store took a new id";
      rows.add(table.row("lost", null, null, missing + when));
      for (TableProgress progress : queue.progress(destination)) {
        for (SequenceRange range : progress.settled().ranges()) {
          rows.add(table.row("earlier_store", progress.table(), range, settled + when));
        }
      }
    }
    return rows;
  }
}
