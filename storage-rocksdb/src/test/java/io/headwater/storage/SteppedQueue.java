package io.headwater.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.TableProgress;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.ledger.Ledgers.DestinationProgress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * A real queue whose time the test moves, with the destinations {@code main} and {@code copy}. It
 * checks each record that it delivers against what was written.
 */
public final class SteppedQueue implements AutoCloseable {
  public static final String MAIN = "main";
  public static final String COPY = "copy";

  private final Path root;
  private final QueueSettings settings;
  private final List<DestinationRef> destinations;
  private final AtomicLong nanos = new AtomicLong();
  private RocksQueue queue;

  public SteppedQueue(Path root, long quotaBytes) throws IOException {
    this(root, QueueFixture.settings(quotaBytes), false);
  }

  public SteppedQueue(Path root, QueueSettings settings, boolean copyDropsOldest)
      throws IOException {
    this.root = root;
    this.settings = settings;
    this.destinations =
        List.of(new DestinationRef(MAIN, false), new DestinationRef(COPY, true, copyDropsOldest));
    open();
  }

  public static TableName table(int number) {
    return new TableName("main.iot.t" + number);
  }

  public RocksQueue queue() {
    return queue;
  }

  public void open() throws IOException {
    queue = RocksQueue.openStepped(root, settings, destinations, nanos::get);
  }

  public void restart() throws IOException {
    close();
    open();
  }

  @Override
  public void close() throws IOException {
    if (queue != null) {
      queue.close();
      queue = null;
    }
  }

  /** Lets this many seconds pass, with a round of trimming before and after. */
  public void pass(long seconds) {
    queue.maintain();
    nanos.addAndGet(TimeUnit.SECONDS.toNanos(seconds));
    queue.maintain();
  }

  /** Lets enough quiet time pass for all that can be freed. */
  public void rest() {
    for (int round = 0; round < 4; round++) {
      pass(6);
    }
  }

  public Envelope envelope(String route, String... destinationNames) {
    List<String> keys = Stream.of(destinationNames).map(queue::destinationKey).toList();
    return QueueFixture.envelope("d").withRouting(new Routing("", route, JsonFormat.JSON, keys));
  }

  /** One commit of records for {@code main}, whose noise no codec can shrink. */
  public void append(TableName table, int records, int bytes) {
    append(table, envelope("", MAIN), records, bytes);
  }

  public void append(TableName table, Envelope envelope, int records, int bytes) {
    long first = progress(MAIN, table).lastSequence() + 1;
    List<Change> changes = new ArrayList<>();
    for (long sequence = first; sequence < first + records; sequence++) {
      changes.add(record(table, envelope, sequence, bytes));
    }
    queue.write(changes).join();
  }

  /** Like a sender: returns why it is refused, or null. */
  public String offer(TableName table, Envelope envelope, int bytes) {
    try {
      queue.admit(table, envelope, bytes);
    } catch (Refusal why) {
      return why.reason();
    }
    append(table, envelope, 1, bytes);
    queue.maintain();
    return null;
  }

  public static Change record(TableName table, Envelope envelope, long sequence, int bytes) {
    RecordId id = new RecordId(new UUID(1, 1), sequence);
    return new Change.Enqueue(table, RecordGroup.of(id, envelope, payload(table, sequence, bytes)));
  }

  public TableProgress progress(String destination, TableName table) {
    return queue.progress(destination, table);
  }

  public RecordCounts counts(String destination) {
    DestinationProgress progress = queue.destinationProgress(destination);
    return progress.tables().stream()
        .map(TableProgress::counts)
        .reduce(progress.idle().counts(), RecordCounts::plus);
  }

  /** Settles a table's next sequences as a forwarder does, and returns the destination's own. */
  public List<Long> deliver(String destination, TableName table, int mostSequences)
      throws IOException {
    TableProgress progress = progress(destination, table);
    long first = progress.cursor();
    long last =
        Math.min(
            Math.min(progress.lastSequence(), first + mostSequences - 1),
            progress.settled().nextPresent(first) - 1);
    if (first > last) {
      return List.of();
    }
    List<QueuedRecord> records = queue.read(table, first, (int) (last - first + 1), Long.MAX_VALUE);
    assertThat(records.stream().map(QueuedRecord::sequence).toList())
        .isEqualTo(DamageRig.sequences(first, last));
    List<Long> own = new ArrayList<>();
    for (QueuedRecord record : records) {
      if (record.envelope().routing().isFor(queue.destinationKey(destination))) {
        assertThat(record.id().counter()).isEqualTo(record.sequence());
        assertThat(record.payload())
            .isNotEmpty()
            .isEqualTo(payload(table, record.sequence(), record.payload().length));
        own.add(record.sequence());
      }
    }
    SequenceRange range = new SequenceRange(first, last);
    long others = range.size() - own.size();
    queue
        .write(List.of(new Change.Deliver(destination, table, range, others, List.of(), Set.of())))
        .join();
    return own;
  }

  /** Delivers all that a destination waits for in a table. */
  public List<Long> drain(String destination, TableName table) throws IOException {
    List<Long> own = new ArrayList<>();
    while (progress(destination, table).counts().queued() > 0) {
      own.addAll(deliver(destination, table, 2000));
    }
    return own;
  }

  public long files() throws IOException {
    try (Stream<Path> tree = Files.walk(root)) {
      return tree.count();
    }
  }

  private static byte[] payload(TableName table, long sequence, int bytes) {
    byte[] noise = new byte[bytes];
    new Random(sequence * 1_000_003 + table.name().hashCode()).nextBytes(noise);
    return noise;
  }
}
