package io.headwater.storage.commit;

import io.headwater.core.model.Envelope;
import io.headwater.core.queue.Change;
import io.headwater.core.shape.PolledRecords;
import io.headwater.core.shape.Shaper;
import io.headwater.storage.ledger.DestinationSlots;
import java.util.List;
import java.util.Set;

/** Finds the first commit that the release of store format 2 would misread. */
final class Format2Check {
  /** That release cannot read a record in any other payload format. */
  private static final Set<String> PAYLOAD_FORMATS =
      Set.of("JSON", "RAW", "CSV", "CBOR", "SENML", "SPARKPLUG", "FORM");

  private Format2Check() {}

  static boolean fits(DestinationSlots slots, List<List<Change>> writes) {
    if (slots.hasDerived()) {
      return false;
    }
    for (List<Change> changes : writes) {
      for (Change change : changes) {
        if (!fits(change)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean fits(Change change) {
    if (change instanceof Change.Enqueue records) {
      return fits(records.group().envelope());
    } else if (change instanceof Change.AddDeadLetter keep) {
      return fits(keep.letter().envelope());
    }
    // That release would deliver such a route's backlog without its expressions.
    return !(change instanceof Change.SetState state
        && state.namespace().equals(Shaper.NAMESPACE)
        && state.value() != null
        && Shaper.hasExpressions(state.value()));
  }

  private static boolean fits(Envelope envelope) {
    // It would take a poll's time for a plain number.
    return PAYLOAD_FORMATS.contains(envelope.routing().format().name())
        && !envelope.headers().contains(PolledRecords.HEADER);
  }
}
