package io.headwater.rest;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Tally;
import io.headwater.core.model.ByteReader;
import io.headwater.core.model.ByteWriter;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the latest requests that had an {@code Idempotency-Key}, so that a repeat is stored
 * once. Thread-safe; all HTTP listeners share one.
 *
 * <p>A request is known by a fingerprint of its key, source, stored headers and body. A key that
 * comes again with other content is thus a new request, and loses nothing.
 *
 * <p>The side state is a ring: request number n goes to slot n modulo the capacity, in the same
 * write as its records, and so overwrites the oldest. A slot holds the number, the fingerprint and
 * the count of records.
 */
public final class IdempotencyKeys {
  private static final String NAMESPACE = "http";
  private static final int CAPACITY = 50_000;

  private final Ingest ingest;
  private final int capacity;

  /** Oldest first. */
  private final Map<UUID, Known> known = new LinkedHashMap<>();

  private final AtomicBoolean hasDoubts = new AtomicBoolean();
  private long nextNumber;

  private record Known(long number, CompletableFuture<Integer> outcome) {}

  private record Slot(long number, UUID fingerprint, int records) {
    static Slot read(byte[] bytes) {
      ByteReader reader = new ByteReader(bytes);
      return new Slot(reader.varint(), reader.uuid(), (int) reader.varint());
    }

    byte[] bytes() {
      return new ByteWriter(24).varint(number).uuid(fingerprint).varint(records).toArray();
    }

    Known known() {
      return new Known(number, CompletableFuture.completedFuture(records));
    }
  }

  private IdempotencyKeys(Ingest ingest, int capacity) {
    this.ingest = ingest;
    this.capacity = capacity;
  }

  /** Reads the keys that the queue holds. Blocks. */
  public static IdempotencyKeys load(Ingest ingest) throws IOException {
    return load(ingest, CAPACITY);
  }

  static IdempotencyKeys load(Ingest ingest, int capacity) throws IOException {
    IdempotencyKeys keys = new IdempotencyKeys(ingest, capacity);
    ingest.state(NAMESPACE).values().stream()
        .map(Slot::read)
        .sorted(Comparator.comparingLong(Slot::number))
        .forEach(slot -> keys.remember(slot.fingerprint(), slot.known()));
    return keys;
  }

  /** The first 128 bits of a SHA-256. */
  static UUID fingerprint(String client, String key, Message message) {
    ByteWriter head =
        new ByteWriter(128)
            .text(client)
            .text(key)
            .text(message.source())
            .text(message.namedTable());
    head.varint(message.headers().size());
    message.headers().forEach(header -> head.text(header.name()).sized(header.value()));
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      sha.update(head.view());
      return new ByteReader(sha.digest(message.payload())).uuid();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  /** The outcome of the same request, which may still wait for its sync; null if this is new. */
  synchronized @Nullable CompletableFuture<Integer> repeatOf(UUID fingerprint) {
    Known first = known.get(fingerprint);
    if (first == null) {
      return null;
    }
    return first
        .outcome()
        .thenApply(
            records -> {
              ingest.tally().add(Tally.Outcome.DUPLICATE, 1);
              return records;
            });
  }

  /** Commits the intake with its fingerprint, unless the same request got there first. */
  synchronized CompletableFuture<Integer> commitOnce(UUID fingerprint, Intake intake, int records) {
    CompletableFuture<Integer> earlier = repeatOf(fingerprint);
    if (earlier != null) {
      return earlier;
    }
    Slot slot = new Slot(nextNumber, fingerprint, records);
    intake.setState(NAMESPACE, slotName(slot.number()), slot.bytes());
    CompletableFuture<Integer> outcome = intake.commit().thenApply(sequence -> records);
    remember(fingerprint, new Known(slot.number(), outcome));
    return outcome.whenComplete(
        (stored, failure) -> {
          if (failure != null) {
            hasDoubts.set(true);
          }
        });
  }

  /** Whether a write has failed, which may have reached the disk all the same. */
  boolean hasDoubts() {
    return hasDoubts.get();
  }

  /**
   * Asks the store which failed writes it has, and forgets the others. Blocks. Until this succeeds,
   * a repeat of a failed request fails too.
   */
  void settleDoubts() throws IOException {
    if (!hasDoubts.getAndSet(false)) {
      return;
    }
    try {
      Map<UUID, Known> failed = failedRequests();
      // What the store shows is durable only once it has synced again.
      Intake probe = ingest.begin(new Sender(Protocol.HTTP, ""));
      probe.setState(NAMESPACE, "probe", null);
      probe.commit().join();
      Map<String, byte[]> slots = ingest.state(NAMESPACE);
      failed.forEach(
          (fingerprint, request) -> settle(fingerprint, slots.get(slotName(request.number()))));
    } catch (IOException | RuntimeException stillFailing) {
      hasDoubts.set(true);
      throw stillFailing;
    }
  }

  private synchronized Map<UUID, Known> failedRequests() {
    return known.entrySet().stream()
        .filter(entry -> entry.getValue().outcome().isCompletedExceptionally())
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private synchronized void settle(UUID fingerprint, byte @Nullable [] stored) {
    Slot slot = stored == null ? null : Slot.read(stored);
    if (slot != null && slot.fingerprint().equals(fingerprint)) {
      known.replace(fingerprint, slot.known());
    } else {
      known.remove(fingerprint);
    }
  }

  private synchronized void remember(UUID fingerprint, Known request) {
    known.remove(fingerprint);
    known.put(fingerprint, request);
    nextNumber = request.number() + 1;
    Iterator<Known> oldestFirst = known.values().iterator();
    while (oldestFirst.next().number() < nextNumber - capacity) {
      oldestFirst.remove();
    }
  }

  private String slotName(long number) {
    return Long.toString(number % capacity, Character.MAX_RADIX);
  }
}
