package io.headwater.core.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.auth.Principal;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.redact.Credentials;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.Router;
import io.headwater.core.route.decode.DecodedMessage;
import io.headwater.core.route.decode.PayloadDecoder;
import io.headwater.core.route.decode.SortedMessage;
import io.headwater.core.text.Text;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Applies today's routes to dead letters and imports, which already have ids and envelopes. */
public final class Rerouter {
  /** A message gets a sixth of the heap: decoding may hold three copies, beside live requests. */
  private static final int HEAP_FRACTION = 6;

  private final Ingest ingest;
  private final PayloadDecoder decoder;
  private final boolean isHeapTheLimit;
  private final Function<String, @Nullable Principal> grants;

  /**
   * What a dead letter becomes.
   *
   * @param records at least one change; the first has the first record alone
   * @param deadLetters the records of its message that a {@code where} cannot test
   */
  public record Rerouted(List<Change.Enqueue> records, List<DeadLetter> deadLetters) {}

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
   * @throws Refusal if the letter still has no table, cannot be decoded, or would give no record
   */
  public Rerouted reroute(DeadLetter letter) throws Refusal {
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
    if (!(routed.target() instanceof RouteTarget.Decodable target)) {
      throw new Refusal(Refusal.Kind.NO_TABLE, "a route ignores its source");
    }
    if (target instanceof RouteTarget.Table only) {
      requireAllowed(letter, only.table());
    }
    SortedMessage sorted;
    try {
      sorted = decode(letter, routed, target.reading());
    } catch (Refusal why) {
      throw isHeapTheLimit && why.kind() == Refusal.Kind.TOO_LARGE
          ? new Refusal(why.kind(), why.reason() + "; a larger heap (-Xmx) may let it through")
          : ingest.policy().withoutHiddenFields(why, routed.envelope());
    }
    // A letter that was queued is one destination's, so it is not divided into letters for all.
    if (!sorted.undecided().isEmpty() && (sorted.count() == 0 || letter.sequence() > 0)) {
      throw Refusal.undecodable(sorted.undecided().get(0).reason());
    } else if (sorted.count() == 0) {
      String key = sorted.leftOut().isEmpty() ? "filter" : "where";
      throw sorted.countLeftOut() > 0
          ? new Refusal(Refusal.Kind.NO_TABLE, "its route's " + key + " takes it out")
          : Refusal.undecodable("it holds no record");
    }
    for (SortedMessage.Part part : sorted.parts()) {
      requireAllowed(letter, part.table());
    }
    ingest.markIfUpload(sorted);
    return pack(letter, sorted);
  }

  private void requireAllowed(DeadLetter letter, TableName table) throws Refusal {
    if (!table.equals(letter.table())) {
      ingest.policy().requireAllowed(grantsOf(letter.envelope().sender()), table);
    }
  }

  private static Rerouted pack(DeadLetter letter, SortedMessage sorted) {
    RecordId firstId = letter.id();
    UUID derived = UUID.nameUUIDFromBytes(firstId.toString().getBytes(UTF_8));
    AtomicLong packed = new AtomicLong();
    IntFunction<RecordId> ids =
        count -> {
          long index = packed.getAndAdd(count);
          return index == 0 ? firstId : new RecordId(derived, index);
        };
    PendingChanges pending = new PendingChanges(ids);
    for (SortedMessage.Part part : sorted.parts()) {
      part.records()
          .forEach(
              (envelope, from, offset, length) -> {
                pending.enqueue(part.table(), envelope, from, offset, length);
                // A group's ids are consecutive, and the first record's is not among the derived
                // ones.
                if (packed.get() == 0) {
                  pending.closeGroup();
                }
              });
    }
    return new Rerouted(
        pending.finish().stream().map(Change.Enqueue.class::cast).toList(),
        sorted.undecided().stream()
            .map(record -> record.toDeadLetter(ids.apply(1), table -> table.equals(letter.table())))
            .toList());
  }

  /** The keys of the destinations that today's routes give a queued record; none means all. */
  public List<String> destinationsToday(QueuedRecord record) {
    Envelope envelope = record.envelope();
    Routing then = envelope.routing();
    String named = then.route().isEmpty() ? then.namedTable() : "";
    Router router = ingest.router();
    RouteTarget target = router.route(envelope.source(), named);
    if (!(target instanceof RouteTarget.Conditional routes)) {
      return target.routing().destinations();
    }
    // The record keeps its table and its shape, so its own route's destinations suit it best.
    RouteTarget.Branch own = branchOf(routes, then.route());
    if (own != null) {
      return own.target().routing().destinations();
    }
    try {
      DecodedMessage records = decoder.reread(record.payload(), envelope, routes.reading());
      List<SortedMessage.Part> parts =
          then.format().isRaw()
              ? List.of()
              : decoder.sort(records, routes, envelope, record.payload().length, null).parts();
      return parts.isEmpty()
          ? router.defaultDestinations()
          : parts.get(0).envelope().routing().destinations();
    } catch (Refusal hasNoRoute) {
      return router.defaultDestinations();
    }
  }

  private static RouteTarget.@Nullable Branch branchOf(RouteTarget target, String id) {
    return target instanceof RouteTarget.Conditional routes
        ? routes.branches().stream()
            .filter(one -> one.route().id().equals(id))
            .findFirst()
            .orElse(null)
        : null;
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

  private SortedMessage decode(DeadLetter letter, RoutedMessage today, ReadRules rules)
      throws Refusal {
    Routing before = letter.envelope().routing();
    byte[] payload = letter.payload();
    boolean isRecord = letter.sequence() > 0 || letter.cause() == DeadLetter.Cause.REJECTED;
    if (isRecord && !before.namedTable().isEmpty()) {
      // The sender or an operator's move named the table. A move keeps the route's shape.
      DecodedMessage moved = decoder.reread(payload, letter.envelope(), rules);
      return today.sort(decoder, moved, payload.length, null);
    }
    if (isRecord && !before.format().isRaw()) {
      // A queued record is JSON, whatever was sent. Its old format still says which field is a
      // time.
      boolean isRawToday = today.envelope().routing().format().isRaw();
      return today
          .decodedFrom(isRawToday ? RawFormat.RAW : before.format())
          .reread(decoder, payload, rules);
    }
    // Redact again: an earlier version or an earlier route may have kept credentials.
    byte[] rest = Redaction.ofPayload(ingest.router(), payload, today.envelope()).value();
    DecodedMessage records;
    try {
      records =
          decoder.decode(
              rest, today.envelope(), rules, ingest.stateOf(rules.format()).forEarlierMessages());
    } catch (Refusal why) {
      // A raw route behind a where holds a record that is decoded already, and has passed the rest.
      RouteTarget.Branch own = isRecord ? branchOf(today.target(), before.route()) : null;
      if (own != null && own.route().format().isRaw()) {
        RouteTarget only = new RouteTarget.Conditional(rules, List.of(own));
        return new RoutedMessage(only, today.envelope(), today.unnamed())
            .reread(decoder, payload, rules);
      }
      throw why;
    }
    return today.sort(decoder, records, rest.length, null);
  }
}
