package io.headwater.core.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.decode.Records;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.queue.Change;
import io.headwater.core.route.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** Brings back records that already have an id and an envelope: dead letters, and imports. */
public final class Reentry {
  private static final Routing PLAIN_JSON = new Routing("", "", Format.JSON, List.of());

  private final Ingest ingest;

  public Reentry(Ingest ingest) {
    this.ingest = ingest;
  }

  /**
   * What today's routes make of a dead letter. Its first record keeps its id, and any others get
   * ids that follow from it. Nothing is written.
   *
   * @return at least one change, all for one table
   * @throws Refusal if it still has no table, cannot be decoded, or would give no record
   */
  public List<Change.Enqueue> reroute(DeadLetter letter) throws Refusal {
    Envelope old = letter.envelope();
    Routing before = old.routing();
    Target target = ingest.router().route(old.source(), before.namedTable());
    if (!(target instanceof Target.Table routed)) {
      throw new Refusal(
          Refusal.Kind.NO_TABLE,
          target instanceof Target.None none ? none.reason() : "a route ignores its source");
    }
    // Only a record that an operator moved has both; it keeps its route's shape.
    boolean moved = !before.namedTable().isEmpty() && letter.sequence() > 0;
    Routing routing = moved ? before : routed.routing();
    Envelope envelope =
        new Envelope(old.sender(), old.source(), old.headers(), routing, old.receipt());
    Records records = ingest.decoder().decode(letter.payload(), routing);
    if (records.count() == 0) {
      throw new Refusal(Refusal.Kind.UNDECODABLE, "it holds no record");
    }
    UUID derived = UUID.nameUUIDFromBytes(letter.id().toString().getBytes(UTF_8));
    List<Change.Enqueue> changes = new ArrayList<>();
    records.forEach(
        (from, offset, length) -> {
          RecordId id = changes.isEmpty() ? letter.id() : new RecordId(derived, changes.size());
          byte[] payload = Arrays.copyOfRange(from, offset, offset + length);
          changes.add(new Change.Enqueue(routed.table(), RecordGroup.of(id, envelope, payload)));
        });
    return changes;
  }

  /** Checks that a payload from outside is one record, as the queue would hold it. */
  public void requireRecord(Routing routing, byte[] payload) throws Refusal {
    Records records =
        ingest.decoder().decode(payload, routing.format() == Format.RAW ? routing : PLAIN_JSON);
    List<Boolean> unchanged = new ArrayList<>();
    if (records.count() == 1) {
      records.forEach(
          (from, offset, length) ->
              unchanged.add(
                  Arrays.equals(from, offset, offset + length, payload, 0, payload.length)));
    }
    if (!unchanged.contains(true)) {
      throw new Refusal(Refusal.Kind.UNDECODABLE, "the payload is not exactly one JSON object");
    }
  }
}
