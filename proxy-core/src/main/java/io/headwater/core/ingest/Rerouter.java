package io.headwater.core.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.auth.Principal;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.redact.Credentials;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.decode.DecodedMessage;
import io.headwater.core.route.decode.PayloadDecoder;
import io.headwater.core.text.Text;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies today's routes to dead letters and imports, which already have ids and envelopes. */
public final class Rerouter {
  /** A message gets a sixth of the heap: decoding may hold three copies, beside live requests. */
  private static final int HEAP_FRACTION = 6;

  private final Ingest ingest;
  private final PayloadDecoder decoder;
  private final boolean isHeapTheLimit;
  private final Function<String, @Nullable Principal> grants;

  /** {@code grants} gives a client's present permissions, or null if the client is gone. */
  public Rerouter(Ingest ingest, Function<String, @Nullable Principal> grants) {
    this.grants = grants;
    this.ingest = ingest;
    // A live message exhausts a small heap once, but a stored one would do so at every start.
    Limits limits = ingest.limits();
    long bytes = Math.min(limits.requestBytes(), Runtime.getRuntime().maxMemory() / HEAP_FRACTION);
    this.isHeapTheLimit = bytes < limits.requestBytes();
    this.decoder = new PayloadDecoder(limits.recordBytes(), (int) bytes, limits.nestingDepth());
  }

  /** Begins a write within the byte budget. The caller closes it. */
  public BudgetedWrite beginWrite() {
    return new BudgetedWrite(ingest);
  }

  /**
   * Makes records of a dead letter by today's routes. Its first record keeps its id, and any others
   * get ids that follow from it. Nothing is written.
   *
   * @return at least one change, all for one table; the first has the first record alone
   * @throws Refusal if the letter still has no table, cannot be decoded, or would give no record
   */
  public List<Change.Enqueue> reroute(DeadLetter letter) throws Refusal {
    if (letter.cause() == DeadLetter.Cause.CUT) {
      throw Refusal.undecodable("only a part of its message was kept");
    }
    Envelope old = letter.envelope();
    String named = old.routing().namedTable();
    Message message =
        new Message(Credentials.outOfSource(old), named, old.headers(), letter.payload());
    RoutedMessage routed = RoutedMessage.of(ingest.router(), old.sender(), message, old.receipt());
    if (routed.target() instanceof RouteTarget.None none) {
      throw new Refusal(Refusal.Kind.NO_TABLE, none.reason());
    }
    if (!(routed.target() instanceof RouteTarget.Table target)) {
      throw new Refusal(Refusal.Kind.NO_TABLE, "a route ignores its source");
    }
    if (!target.table().equals(letter.table())) {
      ingest.policy().requireAllowed(grantsOf(old.sender()), target.table());
    }
    DecodedMessage records;
    try {
      records = decode(letter, routed.envelope(), target.reading());
    } catch (Refusal why) {
      throw isHeapTheLimit && why.kind() == Refusal.Kind.TOO_LARGE
          ? new Refusal(why.kind(), why.reason() + "; a larger heap (-Xmx) may let it through")
          : ingest.policy().withoutHiddenFields(why, routed.envelope());
    }
    if (records.count() == 0) {
      throw Refusal.undecodable(
          records.filtered() > 0 ? "its route's filter takes it out" : "it holds no record");
    }
    ingest.markIfUpload(records, routed.envelope());
    return pack(letter.id(), target.table(), records);
  }

  private static List<Change.Enqueue> pack(
      RecordId firstId, TableName table, DecodedMessage records) {
    UUID derived = UUID.nameUUIDFromBytes(firstId.toString().getBytes(UTF_8));
    AtomicLong packed = new AtomicLong();
    PendingChanges pending =
        new PendingChanges(
            count -> {
              long index = packed.getAndAdd(count);
              return index == 0 ? firstId : new RecordId(derived, index);
            });
    records.forEach(
        (envelope, from, offset, length) -> {
          pending.enqueue(table, envelope, from, offset, length);
          // A group's ids are consecutive, and the first record's is not among the derived ones.
          if (packed.get() == 0) {
            pending.closeGroup();
          }
        });
    return pending.finish().stream().map(Change.Enqueue.class::cast).toList();
  }

  /** The keys of the destinations that today's routes give such a record; none means all. */
  public List<String> destinationsToday(Envelope envelope) {
    Routing then = envelope.routing();
    String named = then.route().isEmpty() ? then.namedTable() : "";
    return ingest.router().route(envelope.source(), named).routing().destinations();
  }

  /** Checks that the queue allows a table. A full queue passes, as the records replace others. */
  public void requireTable(TableName table, Envelope envelope) throws Refusal {
    try {
      ingest.queue().admit(table, envelope, 0);
    } catch (Refusal why) {
      if (why.kind() != Refusal.Kind.FULL) {
        throw why;
      }
    }
  }

  /** Checks that a payload from outside is one record, as the queue would hold it. */
  public void requireRecord(Routing routing, byte[] payload) throws Refusal {
    decoder.requireRecord(routing.format(), payload);
  }

  private Principal grantsOf(Sender sender) throws Refusal {
    Principal principal =
        sender.client().isEmpty() ? Principal.ANONYMOUS : grants.apply(sender.client());
    if (principal == null) {
      throw new Refusal(
          Refusal.Kind.FORBIDDEN,
          "its client, " + Text.quote(sender.client()) + ", is no longer on the list");
    }
    return principal;
  }

  private DecodedMessage decode(DeadLetter letter, Envelope today, ReadRules rules) throws Refusal {
    Routing before = letter.envelope().routing();
    boolean wasQueued = letter.sequence() > 0;
    if (wasQueued && !before.namedTable().isEmpty()) {
      // The sender or an operator's move named the table. A move keeps the route's shape.
      return decoder.reread(letter.payload(), letter.envelope(), rules);
    }
    if (!wasQueued || before.format().isRaw()) {
      // Redact again: an earlier version or an earlier route may have kept credentials.
      byte[] payload = Redaction.ofPayload(ingest.router(), letter.payload(), today).value();
      return decoder.decode(
          payload, today, rules, ingest.stateOf(rules.format()).forEarlierMessages());
    }
    // A queued record is JSON, whatever was sent. Its old format still says which field is a time.
    Routing routing = today.routing();
    Format format = routing.format().isRaw() ? RawFormat.RAW : before.format();
    Routing kept = new Routing("", routing.route(), format, routing.destinations());
    return decoder.reread(letter.payload(), today.withRouting(kept), rules);
  }
}
