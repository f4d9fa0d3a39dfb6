package io.headwater.storage;

import static org.awaitility.Awaitility.await;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.Priorities;
import io.headwater.core.testing.TestQueue;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.ledger.DestinationRef;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** A real queue in a test's directory, with a gate on its syncs and ways to look inside. */
public final class QueueFixture implements TestQueue {
  private final Path directory;
  private final QueueSettings settings;
  private List<DestinationRef> destinations;
  private final SyncGate gate = new SyncGate();
  private RocksQueue queue;

  public QueueFixture(Path directory) throws IOException {
    this(directory, QueueSettings.DEFAULTS);
  }

  public QueueFixture(Path directory, QueueSettings settings) throws IOException {
    this(directory, settings, List.of(DESTINATION));
  }

  public QueueFixture(Path directory, QueueSettings settings, List<String> destinations)
      throws IOException {
    this.destinations = destinations.stream().map(name -> new DestinationRef(name, false)).toList();
    this.directory = directory;
    this.settings = settings;
    this.queue = open();
  }

  @Override
  public RocksQueue queue() {
    return queue;
  }

  @Override
  public SyncGate gate() {
    return gate;
  }

  @Override
  public void restart() throws IOException {
    close();
    queue = open();
  }

  /** Restarts with other destinations or derived tables. */
  public void restart(List<DestinationRef> next) throws IOException {
    destinations = next;
    restart();
  }

  /** Fills the queue with records of another table, until not a byte more is admitted. */
  @Override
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
    return TestQueue.envelope(device);
  }

  @Override
  public void prioritize(Priorities priorities) {
    queue.prioritize(priorities, null);
  }

  @Override
  public void awaitWritable() {
    await().atMost(Duration.ofSeconds(60)).until(() -> queue.fault() == null);
  }

  @Override
  public void close() throws IOException {
    gate.release();
    queue.close();
  }

  private RocksQueue open() throws IOException {
    return RocksQueue.open(directory, settings, destinations, gate, null);
  }

  /** The default settings, with another quota. */
  public static QueueSettings settings(long maxBytes) {
    return settings(
        maxBytes, QueueSettings.DEFAULTS.compression(), QueueSettings.DEFAULTS.maxTables());
  }

  /** With no commit delay, and nothing dropped. */
  public static QueueSettings settings(
      long maxBytes, QueueSettings.Compression compression, int maxTables) {
    return new QueueSettings(maxBytes, compression, maxTables, Duration.ZERO, false);
  }
}
