package io.headwater.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.disk.StoreDirectory;
import io.headwater.storage.format.ValueFrame;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.rocksfile.SstFile;
import io.headwater.storage.salvage.Incident;
import io.headwater.storage.salvage.IncidentFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A real store, filled with records whose payloads follow from their sequences, to be damaged. */
public final class DamageRig implements AutoCloseable {
  public static final TableName TABLE = new TableName("main.iot.readings");
  public static final TableName OTHER = new TableName("main.iot.events");
  public static final List<DestinationRef> DESTINATIONS =
      List.of(new DestinationRef(QueueFixture.DESTINATION, false));

  private static final int PAYLOAD_BYTES = 1000;

  public final Path root;
  private final QueueSettings settings;
  private QueueFixture fixture;
  private boolean open;

  public DamageRig(Path root, QueueSettings settings) {
    this.root = root;
    this.settings = settings;
  }

  /** Opens the store. A start moves the write-ahead log to SST files. */
  public DamageRig start() throws IOException {
    close();
    fixture = new QueueFixture(root, settings);
    open = true;
    return this;
  }

  public QueueFixture fixture() {
    return fixture;
  }

  public RocksQueue queue() {
    return fixture.queue();
  }

  @Override
  public void close() throws IOException {
    if (open) {
      open = false;
      fixture.close();
    }
  }

  /** Half noise, so that it is stored compressed and still fills many blocks. */
  public static byte[] payload(TableName table, long sequence) {
    byte[] noise = new byte[PAYLOAD_BYTES / 2];
    new Random(sequence * 31 + table.name().length()).nextBytes(noise);
    return Arrays.copyOf(noise, PAYLOAD_BYTES);
  }

  public static Change enqueue(TableName table, byte[] payload) {
    return new Change.Enqueue(
        table,
        RecordGroup.of(new RecordId(new UUID(7, 7), 1), QueueFixture.envelope("d"), payload));
  }

  public static DeadLetter letter(String text) {
    return new DeadLetter(
        new RecordId(new UUID(7, 7), 1),
        QueueFixture.envelope("d"),
        TABLE,
        0,
        text.getBytes(UTF_8),
        DeadLetter.Cause.UNDECODABLE,
        "not JSON");
  }

  public long write(Change... changes) {
    return queue().write(List.of(changes)).join();
  }

  public void append(TableName table, int commits, int recordsEach) {
    for (int i = 0; i < commits; i++) {
      long first = progress(table).lastSequence() + 1;
      write(
          LongStream.range(first, first + recordsEach)
              .mapToObj(sequence -> enqueue(table, payload(table, sequence)))
              .toArray(Change[]::new));
    }
  }

  /** With side state in the same commit, so that the cursor does not wait for another. */
  public void deliver(long last) {
    write(
        new Change.Deliver(
            QueueFixture.DESTINATION, TABLE, new SequenceRange(1, last), 0, List.of(), Set.of()),
        new Change.SetState("test", "cursor", new byte[] {1}));
  }

  public TableProgress progress(TableName table) {
    return queue().progress(QueueFixture.DESTINATION, table);
  }

  /** The sequences of the records that wait, once their payloads are checked. */
  public List<Long> waiting(TableName table) throws IOException {
    TableProgress progress = progress(table);
    List<Long> sequences = new ArrayList<>();
    for (QueuedRecord record : queue().read(table, 1, Integer.MAX_VALUE, Long.MAX_VALUE)) {
      assertThat(record.payload()).isEqualTo(payload(table, record.sequence()));
      if (!progress.settled().contains(record.sequence())) {
        sequences.add(record.sequence());
      }
    }
    return sequences;
  }

  /** Reads until the damage that reading meets is salvaged. */
  public void readThroughDamage() {
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofSeconds(60))
        .ignoreExceptions()
        .until(
            () -> {
              waiting(TABLE);
              waiting(OTHER);
              fixture.deadLetters();
              queue().state("test");
              return queue().fault() == null;
            });
  }

  public List<Incident> incidents() throws IOException {
    return IncidentFile.read(root.resolve("db"));
  }

  public Incident incident() throws IOException {
    assertThat(incidents()).hasSize(1);
    return incidents().get(0);
  }

  /** The database's files whose names match, oldest first. */
  public List<Path> files(String pattern) throws IOException {
    return StoreDirectory.list(root.resolve("db")).stream()
        .filter(file -> file.getFileName().toString().matches(pattern))
        .sorted()
        .toList();
  }

  public Path file(String pattern) throws IOException {
    List<Path> files = files(pattern);
    return files.get(files.size() - 1);
  }

  /** The SST files that hold values of a kind, oldest first. */
  public List<Path> ssts(ValueFrame kind) throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path file : files(".*\\.sst")) {
      Set<ValueFrame> kinds = new HashSet<>();
      SstFile.read(file, entry -> kinds.add(entry.kind()));
      if (kinds.contains(kind)) {
        found.add(file);
      }
    }
    return found;
  }

  /** Where a record's payload lies in a file that is not compressed. */
  public static int offsetOf(Path file, long sequence) throws IOException {
    return offsetOf(file, Arrays.copyOf(payload(TABLE, sequence), 16));
  }

  public static int offsetOf(Path file, byte[] bytes) throws IOException {
    int at = Files.readString(file, ISO_8859_1).indexOf(new String(bytes, ISO_8859_1));
    assertThat(at).isNotNegative();
    return at;
  }

  public static void flip(Path file, long at, int bits) throws IOException {
    overwrite(file, at, new byte[] {(byte) (Files.readAllBytes(file)[(int) at] ^ bits)});
  }

  public static void overwrite(Path file, long at, byte[] bytes) throws IOException {
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(at);
      out.write(bytes, 0, (int) Math.min(bytes.length, out.length() - at));
    }
  }

  public static void zero(Path file, long from) throws IOException {
    overwrite(file, from, new byte[(int) Files.size(file)]);
  }

  public static void truncate(Path file, long size) throws IOException {
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) size));
  }

  public static List<Long> sequences(long first, long last) {
    return LongStream.rangeClosed(first, last).boxed().toList();
  }

  public static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> tree = Files.walk(from)) {
      for (Path file : tree.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
  }

  /** Requires that exactly these of the table's records are lost, and that numbering goes on. */
  public void assertLost(long accepted, SequenceRange... lost) throws IOException {
    SequenceSet gone = new SequenceSet(List.of(lost));
    assertThat(waiting(TABLE))
        .isEqualTo(sequences(1, accepted).stream().filter(n -> !gone.contains(n)).toList());
    assertThat(progress(TABLE).counts())
        .isEqualTo(new RecordCounts(accepted, 0, accepted - gone.size(), 0, gone.size()));
    assertThat(progress(TABLE).discards().getOrDefault(DiscardReason.DAMAGED_DISK, 0L))
        .isEqualTo(gone.size());
    assertThat(incident().losses())
        .isEqualTo(
            lost.length == 0
                ? List.of()
                : List.of(new Incident.Loss(TABLE, gone.size(), gone.ranges(), 0)));
    append(TABLE, 1, 1);
    start();
    assertThat(waiting(TABLE)).endsWith(accepted + 1);
    assertThat(incidents()).hasSize(1);
  }
}
