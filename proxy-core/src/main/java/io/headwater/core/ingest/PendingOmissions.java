package io.headwater.core.ingest;

import io.headwater.core.model.Origin;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Sender;
import io.headwater.core.watch.DeviceRegistry;
import io.headwater.core.watch.Omission;
import java.util.HashMap;
import java.util.Map;

/**
 * The omissions of one intake. They are counted only when the commit succeeds, since a sender that
 * gets no ack sends everything again.
 */
final class PendingOmissions {
  /** Past this many counts, a further device's omissions go to the intake's own sender. */
  private static final int MAX_COUNTS = 1024;

  private final Sender sender;
  private final Map<Key, Long> counts = new HashMap<>();

  private record Key(Origin origin, Omission kind) {}

  PendingOmissions(Sender sender) {
    this.sender = sender;
  }

  void add(Origin origin, Omission kind, long count) {
    Key key = new Key(origin, kind);
    boolean fits = counts.size() < MAX_COUNTS || counts.containsKey(key);
    counts.merge(fits ? key : new Key(new Origin(sender, origin.route()), kind), count, Long::sum);
  }

  void report(DeviceRegistry devices, Receipt receipt) {
    counts.forEach((key, count) -> devices.omitted(key.origin(), receipt, key.kind(), count));
    counts.clear();
  }
}
