package io.headwater.core.forward.pacing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.testing.TestQueue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Backlogs of any length, of one and the same record, which cost no disk and no time. */
final class EndlessQueue implements RecordQueue {
  private static final RecordId ID = new RecordId(new UUID(1, 1), 1);
  private static final Envelope ENVELOPE = TestQueue.envelope("pump");

  private final byte[] payload;
  private final Map<TableName, Long> lastSequences = new LinkedHashMap<>();
  private final Map<TableName, SequenceSet> settled = new LinkedHashMap<>();
  private Consumer<TableName> listener = table -> {};

  EndlessQueue(int recordBytes) {
    payload = ("{\"text\":\"" + "x".repeat(recordBytes - 11) + "\"}").getBytes(UTF_8);
  }

  void append(TableName table, long records) {
    lastSequences.merge(table, records, Long::sum);
    listener.accept(table);
  }

  @Override
  public CompletableFuture<Long> write(List<Change> changes) {
    for (Change change : changes) {
      if (change instanceof Change.Deliver done) {
        settled.put(done.table(), settledOf(done.table()).with(done.range()));
      }
    }
    return CompletableFuture.completedFuture(NO_SEQUENCE);
  }

  @Override
  public CompletableFuture<Long> writeForSender(List<Change> changes) {
    return write(changes);
  }

  @Override
  public List<QueuedRecord> read(TableName table, long from, int maxRecords, long maxBytes) {
    return LongStream.rangeClosed(from, lastSequences.getOrDefault(table, 0L))
        .limit(Math.max(1, Math.min(maxRecords, maxBytes / payload.length)))
        .mapToObj(sequence -> new QueuedRecord(sequence, ID, ENVELOPE, payload))
        .toList();
  }

  @Override
  public List<TableProgress> progress(String destination) {
    return lastSequences.keySet().stream().map(table -> progress(destination, table)).toList();
  }

  @Override
  public TableProgress progress(String destination, TableName table) {
    long last = lastSequences.getOrDefault(table, 0L);
    SequenceSet done = settledOf(table);
    RecordCounts counts = new RecordCounts(last, done.size(), last - done.size(), 0, 0);
    return new TableProgress(table, last, done, counts, Map.of(), Map.of());
  }

  @Override
  public void onAppend(Consumer<TableName> listener) {
    this.listener = listener;
  }

  @Override
  public String destinationKey(String destination) {
    return destination;
  }

  @Override
  public Map<String, byte[]> state(String namespace) {
    return Map.of();
  }

  @Override
  public boolean hasRoomForRejections() {
    return true;
  }

  @Override
  public @Nullable String pushback() {
    return null;
  }

  @Override
  public boolean hasSpareRoomForDeadLetter(Sender sender, long bytes) {
    return true;
  }

  @Override
  public List<FiledDeadLetter> deadLetters(long afterNumber, int maxLetters, long maxBytes) {
    return List.of();
  }

  @Override
  public long lastDeadLetter() {
    return 0;
  }

  @Override
  public void admit(TableName table, Envelope envelope, long bytes) {
    // It is never full.
  }

  @Override
  public void admitDeadLetter(@Nullable TableName table, Sender sender, long bytes) {
    // It is never full.
  }

  private SequenceSet settledOf(TableName table) {
    return settled.getOrDefault(table, SequenceSet.EMPTY);
  }
}
