package io.headwater.core.ingest;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Origin;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.route.decode.SortedMessage;
import io.headwater.core.watch.DeviceRegistry;
import io.headwater.core.watch.Omission;
import io.headwater.core.watch.UnstoredMessage.Omitted;
import java.util.HashMap;
import java.util.Map;

/**
 * The omissions of one intake. They are counted only when the commit succeeds, since a sender that
 * gets no ack sends everything again. A viewer of the traffic sees their messages at once.
 */
final class PendingOmissions {
  /** Past this many counts, a further device's omissions go to the intake's own sender. */
  private static final int MAX_COUNTS = 1024;

  private final Ingest ingest;
  private final Sender sender;
  private final Map<Key, Long> counts = new HashMap<>();

  private record Key(Origin origin, Omission kind) {}

  PendingOmissions(Ingest ingest, Sender sender) {
    this.ingest = ingest;
    this.sender = sender;
  }

  /** Adds a message that is left out whole. */
  void addMessage(Envelope envelope, byte[] payload, Omission kind) {
    addAndShow(new Omitted(envelope, null, payload, kind, 1));
  }

  /** Adds the records and dead letters of a message that found the queue full. */
  void addDropped(Envelope envelope, byte[] payload, SortedMessage sorted) {
    Omission kind = Omission.DROPPED_WHEN_FULL;
    for (SortedMessage.Part part : sorted.parts()) {
      part.records().forEach((own, from, offset, length) -> add(own, kind, 1));
    }
    sorted.undecided().forEach(record -> add(record.envelope(), kind, 1));
    TableName table = sorted.parts().isEmpty() ? null : sorted.parts().get(0).table();
    ingest.show(new Omitted(envelope, table, payload, kind, sorted.count()));
  }

  /** Adds the lines that a message's decoder skipped, and the records that its routes left out. */
  void addLeftOut(Envelope envelope, byte[] payload, SortedMessage sorted) {
    add(envelope, Omission.SKIPPED_LINES, sorted.skippedLines());
    for (SortedMessage.Part part : sorted.parts()) {
      if (part.records().filtered() > 0) {
        for (Map.Entry<String, Integer> filtered : part.records().filteredByDevice().entrySet()) {
          String device = filtered.getKey();
          Envelope own = device.isEmpty() ? part.envelope() : part.envelope().withDevice(device);
          addAndShow(
              new Omitted(own, part.table(), payload, Omission.FILTERED, filtered.getValue()));
        }
      }
    }
    for (SortedMessage.LeftOut left : sorted.leftOut()) {
      Omission kind = left.isIgnored() ? Omission.IGNORED : Omission.FILTERED;
      addAndShow(new Omitted(left.envelope(), null, payload, kind, left.count()));
    }
  }

  private void addAndShow(Omitted message) {
    add(message.envelope(), message.kind(), message.count());
    ingest.show(message);
  }

  void add(Envelope envelope, Omission kind, long count) {
    if (count == 0) {
      return;
    }
    Origin origin = Origin.of(envelope);
    Key key = new Key(origin, kind);
    boolean fits = counts.size() < MAX_COUNTS || counts.containsKey(key);
    counts.merge(fits ? key : new Key(new Origin(sender, origin.route()), kind), count, Long::sum);
  }

  void report(Receipt receipt) {
    DeviceRegistry devices = ingest.devices();
    counts.forEach((key, count) -> devices.omitted(key.origin(), receipt, key.kind(), count));
    counts.clear();
  }
}
