package io.headwater.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Limits;
import io.headwater.core.ingest.WhenFull;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.Counts;
import io.headwater.core.queue.FiledLetter;
import io.headwater.core.queue.Progress;
import io.headwater.core.route.Router;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** A real queue in a test's directory, with a gate on its syncs and ways to look inside. */
public final class QueueFixture implements AutoCloseable {
  public static final String DESTINATION = "main";

  private final Path directory;
  private final QueueSettings settings;
  private final SyncGate gate = new SyncGate();
  private RocksQueue queue;

  public QueueFixture(Path directory) throws IOException {
    this(directory, QueueSettings.DEFAULTS);
  }

  public QueueFixture(Path directory, QueueSettings settings) throws IOException {
    this.directory = directory;
    this.settings = settings;
    this.queue = open();
  }

  public RocksQueue queue() {
    return queue;
  }

  public SyncGate gate() {
    return gate;
  }

  /** A new ingest on this queue, with no routes, no unrouted table and the default limits. */
  public Ingest ingest() {
    return ingest(new Router(List.of(), null), Limits.DEFAULTS);
  }

  public Ingest ingest(Router router, Limits limits) {
    return new Ingest(queue, router, limits, WhenFull.BLOCK);
  }

  /** Closes the queue and opens it again. Ingests made before are of no more use. */
  public void restart() throws IOException {
    close();
    queue = open();
  }

  /** Fills the queue with records of another table, until not a byte more is admitted. */
  public void fill() {
    TableName table = new TableName("test.filler.ballast");
    Random random = new Random(1);
    Envelope envelope = envelope("filler");
    for (long left = settings.maxBytes(); left > 0; left -= 60_000) {
      byte[] noise = new byte[60_000];
      random.nextBytes(noise);
      RecordGroup group = RecordGroup.of(new RecordId(UUID.randomUUID(), 1), envelope, noise);
      queue.write(List.of(new Change.Enqueue(table, group))).join();
    }
  }

  /** An envelope for records that a test writes straight to the queue. */
  public static Envelope envelope(String device) {
    return new Envelope(
        new Sender(Protocol.MQTT, device),
        "tests/" + device,
        List.of(),
        new Routing("", "", Format.JSON, List.of()),
        new Receipt(1_772_608_500_000_000L, new UUID(1, 2), 5, Receipt.ClockState.UNKNOWN));
  }

  /** A table's durable records that are not yet trimmed. */
  public List<QueuedRecord> records(String table) {
    try {
      return queue.read(new TableName(table), 1, Integer.MAX_VALUE, Long.MAX_VALUE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Their payloads, as text. */
  public List<String> payloads(String table) {
    return records(table).stream().map(record -> new String(record.payload(), UTF_8)).toList();
  }

  public List<DeadLetter> deadLetters() {
    try {
      return queue.deadLetters(0, Integer.MAX_VALUE, Long.MAX_VALUE).stream()
          .map(FiledLetter::letter)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The totals over all tables. */
  public Counts counts() {
    return queue.progress(DESTINATION).stream()
        .map(Progress::counts)
        .reduce(Counts.ZERO, Counts::plus);
  }

  /** Waits until the queue has recovered from a failed sync. */
  public void awaitWritable() {
    await().atMost(Duration.ofSeconds(60)).until(() -> queue.fault() == null);
  }

  @Override
  public void close() throws IOException {
    gate.release();
    queue.close();
  }

  private RocksQueue open() throws IOException {
    return RocksQueue.open(
        directory, settings, List.of(new DestinationRef(DESTINATION, false)), gate, null);
  }
}
