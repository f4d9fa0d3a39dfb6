package io.headwater.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.auth.PerClientMap;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import io.headwater.kafka.batch.BatchRefusal;
import io.headwater.kafka.batch.PartitionBatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The sequences of idempotent producers, by which a retry is stored once. Thread-safe, and shared
 * by all Kafka listeners.
 *
 * <p>Memory runs ahead of the disk by the commits under way, and each change goes to disk in the
 * same write as its records. A failed commit may or may not have reached the disk, so it puts
 * everything in doubt: idempotent batches are refused until the state has been read back.
 *
 * <p>Each client has producer ids of its own. Past the bound, the client with the most entries
 * loses the producer and topic that wrote least recently. An unknown one is taken at whatever
 * sequence it has reached, so at worst a retry is stored twice.
 */
public final class ProducerSequences {
  static final String NAMESPACE = "kafka-producers";
  private static final int MAX_ENTRIES = 20_000;
  private static final Sender SELF = new Sender(Protocol.KAFKA, "");
  private static final CompletableFuture<Long> DURABLE =
      CompletableFuture.completedFuture(RecordQueue.NO_SEQUENCE);

  private final Ingest ingest;
  private final int maxEntries;
  private final SecureRandom random = new SecureRandom();

  /** The producers' entries, least recently written first. */
  private final PerClientMap<String, Entry> entries = new PerClientMap<>();

  private long uses;
  private volatile boolean inDoubt;
  private CompletableFuture<Void> resolving = CompletableFuture.completedFuture(null);

  private record Entry(ProducerState state, CompletableFuture<Long> lastCommit) {
    boolean isOlderThan(BatchSequence claim) {
      return state.epoch() < claim.epoch();
    }
  }

  /**
   * A batch's place in its producer's sequence.
   *
   * @param key a digest of the producer and the topic, short whatever the topic's length
   */
  record BatchSequence(String client, String key, short epoch, int firstSequence, int count) {
    static BatchSequence of(String client, PartitionBatch batch) {
      byte[] name = (batch.producerId() + " " + batch.topic()).getBytes(UTF_8);
      String key = UUID.nameUUIDFromBytes(name).toString();
      return new BatchSequence(client, key, batch.epoch(), batch.firstSequence(), batch.count());
    }
  }

  ProducerSequences(Ingest ingest, int maxEntries) throws IOException {
    this.ingest = ingest;
    this.maxEntries = maxEntries;
    replaceAll(ingest.state(NAMESPACE));
  }

  /** Reads the state from the queue. Blocks. */
  public static ProducerSequences load(Ingest ingest) throws IOException {
    return new ProducerSequences(ingest, MAX_ENTRIES);
  }

  /** A producer id of 63 random bits, so that no restart, clone or other gateway repeats it. */
  long newId() {
    return random.nextLong() & Long.MAX_VALUE;
  }

  boolean isInDoubt() {
    return inDoubt;
  }

  /** Rereads the state after a failed commit. The future succeeds whether or not that worked. */
  synchronized CompletableFuture<Void> resolveDoubt(Executor worker) {
    if (inDoubt && resolving.isDone()) {
      resolving =
          ingest
              .commitProbe(SELF, NAMESPACE)
              .thenRunAsync(this::readBack, worker)
              .exceptionally(stillFailing -> null);
    }
    return resolving;
  }

  /**
   * For a retry, returns a future that succeeds once the first attempt is durable. Returns null for
   * the batch that is next.
   */
  synchronized @Nullable CompletableFuture<Long> findEarlier(
      BatchSequence claim, Intake intake, String topic) throws BatchRefusal {
    if (inDoubt) {
      throw new BatchRefusal(Errors.KAFKA_STORAGE_ERROR, "the gateway's disk is failing or full");
    }
    Entry entry = entries.get(claim.client(), claim.key());
    if (entry == null || entry.isOlderThan(claim)) {
      return null;
    }
    ProducerState state = entry.state();
    if (state.epoch() > claim.epoch()) {
      throw new BatchRefusal(Errors.INVALID_PRODUCER_EPOCH, "the producer has a newer epoch");
    }
    if (state.has(claim.firstSequence(), claim.count())) {
      Runnable countDuplicates =
          intake.duplicateCounter(new Message(topic, null, List.of(), new byte[0]), claim.count());
      return entry.lastCommit().thenRun(countDuplicates).thenApply(done -> RecordQueue.NO_SEQUENCE);
    }
    if (state.nextSequence() != claim.firstSequence()) {
      throw new BatchRefusal(
          Errors.OUT_OF_ORDER_SEQUENCE_NUMBER,
          "expected sequence " + state.nextSequence() + ", not " + claim.firstSequence());
    }
    return null;
  }

  /** Commits a batch's intake with its sequence, unless another connection did so meanwhile. */
  synchronized CompletableFuture<Long> commit(BatchSequence claim, Intake intake, String topic)
      throws BatchRefusal {
    CompletableFuture<Long> earlier = findEarlier(claim, intake, topic);
    return earlier != null ? earlier : advance(claim, claim.count(), intake);
  }

  /**
   * Notes a refused batch as the next one of a producer that is not known yet. Otherwise the batch
   * behind it would be taken as the first, and the refused one could not come back in parts.
   */
  synchronized CompletableFuture<Long> expect(BatchSequence claim) {
    Entry entry = entries.get(claim.client(), claim.key());
    if (!inDoubt && (entry == null || entry.isOlderThan(claim))) {
      return advance(claim, 0, ingest.begin(SELF));
    }
    return DURABLE;
  }

  private CompletableFuture<Long> advance(BatchSequence claim, int count, Intake intake) {
    Entry entry = entries.remove(claim.client(), claim.key());
    ProducerState before =
        entry != null && entry.state().epoch() == claim.epoch()
            ? entry.state()
            : ProducerState.startingAt(claim.epoch(), claim.firstSequence());
    ProducerState state = before.after(count, ++uses);
    intake.setState(NAMESPACE, stateKey(claim.client(), claim.key()), state.encode());
    while (entries.size() >= maxEntries) {
      PerClientMap.Item<String, Entry> evicted = entries.evict();
      intake.setState(NAMESPACE, stateKey(evicted.client(), evicted.key()), null);
    }
    CompletableFuture<Long> commit = intake.commit().whenComplete(this::doubtIfFailed);
    entries.put(claim.client(), claim.key(), new Entry(state, commit));
    return commit;
  }

  private static String stateKey(String client, String key) {
    return client.isEmpty() ? key : client + "/" + key;
  }

  private void doubtIfFailed(@Nullable Long sequence, @Nullable Throwable failure) {
    if (failure != null) {
      synchronized (this) {
        inDoubt = true;
      }
    }
  }

  private void readBack() {
    try {
      replaceAll(ingest.state(NAMESPACE));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void replaceAll(Map<String, byte[]> stored) {
    List<Map.Entry<String, ProducerState>> states = new ArrayList<>();
    SideState.readEach(
        NAMESPACE, stored, (key, bytes) -> states.add(Map.entry(key, ProducerState.decode(bytes))));
    states.sort(Comparator.comparingLong(entry -> entry.getValue().lastUse()));
    synchronized (this) {
      entries.clear();
      for (Map.Entry<String, ProducerState> state : states) {
        int slash = state.getKey().indexOf('/');
        String client = state.getKey().substring(0, Math.max(0, slash));
        entries.put(
            client, state.getKey().substring(slash + 1), new Entry(state.getValue(), DURABLE));
        uses = state.getValue().lastUse();
      }
      inDoubt = false;
    }
  }
}
