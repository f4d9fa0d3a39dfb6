package io.headwater.storage.commit;

import io.headwater.core.model.Envelope;
import io.headwater.core.queue.Change;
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
        if ((change instanceof Change.Enqueue records && !fits(records.group().envelope()))
            || (change instanceof Change.AddDeadLetter keep && !fits(keep.letter().envelope()))) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean fits(Envelope envelope) {
    return PAYLOAD_FORMATS.contains(envelope.routing().format().name());
  }
}
