package io.headwater.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Router;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A queue of either kind under a test's control, with ways to look inside. */
public interface TestQueue extends AutoCloseable {
  /** The one destination, unless a test names its own. */
  String DESTINATION = "main";

  /** The queue since the last {@link #restart}. */
  RecordQueue queue();

  CommitGate gate();

  /**
   * Opens the gate, closes the queue and opens it again. What used the old one is of no more use.
   */
  void restart() throws IOException;

  /** Leaves no room, so that not a byte more is admitted. */
  void fill();

  /** Sets the routes' priorities, until a restart. */
  void prioritize(Priorities priorities);

  /** Waits until the queue has recovered from a failed sync. */
  void awaitWritable();

  @Override
  void close() throws IOException;

  /** An envelope for records that a test writes straight to the queue. */
  static Envelope envelope(String device) {
    return new Envelope(
        new Sender(Protocol.MQTT, device),
        "tests/" + device,
        List.of(),
        new Routing("", "", JsonFormat.JSON, List.of()),
        new Receipt(1_772_608_500_000_000L, new UUID(1, 2), 5, Receipt.ClockState.UNKNOWN));
  }

  /** An envelope of a route, for the named destinations or else for all. */
  default Envelope routed(String route, String... destinations) {
    List<String> keys = Stream.of(destinations).map(queue()::destinationKey).toList();
    return envelope("d").withRouting(new Routing("", route, JsonFormat.JSON, keys));
  }

  /** Commits the changes, and returns the sequence of the first record that they queue. */
  default long write(Change... changes) {
    return queue().write(List.of(changes)).join();
  }

  /** Commits a record for each payload, and returns the first one's sequence. */
  default long append(TableName table, Envelope envelope, String... payloads) {
    return write(
        Stream.of(payloads).map(text -> enqueue(table, envelope, text)).toArray(Change[]::new));
  }

  /** The change that queues one record with a new id. */
  static Change enqueue(TableName table, Envelope envelope, String payload) {
    RecordId id = new RecordId(UUID.randomUUID(), 1);
    return new Change.Enqueue(table, RecordGroup.of(id, envelope, payload.getBytes(UTF_8)));
  }

  /** A new ingest on this queue, with no routes, no unrouted table and the default limits. */
  default Ingest ingest() {
    return ingest(new Router(List.of(), null), Limits.DEFAULTS);
  }

  default Ingest ingest(Router router, Limits limits) {
    return new Ingest(queue(), router, limits, WhenFull.BLOCK, MachineClock.system());
  }

  /** A table's durable records that are not yet trimmed. */
  default List<QueuedRecord> records(String table) {
    try {
      return queue().read(new TableName(table), 1, Integer.MAX_VALUE, Long.MAX_VALUE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Their payloads, as text. */
  default List<String> payloads(String table) {
    return records(table).stream().map(record -> new String(record.payload(), UTF_8)).toList();
  }

  default List<FiledDeadLetter> filedLetters() {
    try {
      return queue().deadLetters(0, Integer.MAX_VALUE, Long.MAX_VALUE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  default List<DeadLetter> deadLetters() {
    return filedLetters().stream().map(FiledDeadLetter::letter).toList();
  }

  /** The totals of {@link #DESTINATION} over all tables. */
  default RecordCounts counts() {
    return counts(DESTINATION);
  }

  default RecordCounts counts(String destination) {
    return queue().progress(destination).stream()
        .map(TableProgress::counts)
        .reduce(RecordCounts.ZERO, RecordCounts::plus);
  }
}
