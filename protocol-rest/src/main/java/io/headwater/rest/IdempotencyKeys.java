package io.headwater.rest;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.headwater.core.auth.PerClientMap;
import io.headwater.core.auth.PerClientMap.Item;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.queue.SideState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the latest requests that had an {@code Idempotency-Key}, so that a repeat is stored
 * once. Thread-safe; all HTTP listeners share one.
 *
 * <p>A request is known by a fingerprint of its client, key, source, stored headers and body. A key
 * that comes again with other content is thus a new request, and loses nothing.
 *
 * <p>The side state is a fixed number of slots. A request takes a free one, or else the oldest of
 * the client that has the most, in the same write as its records. A slot holds the request's
 * number, client, fingerprint and count of records.
 */
public final class IdempotencyKeys {
  private static final String NAMESPACE = "http";
  private static final int CAPACITY = 50_000;

  private final Ingest ingest;
  private final int capacity;

  private final PerClientMap<UUID, KnownRequest> known = new PerClientMap<>();
  private final BitSet takenSlots = new BitSet();
  private final AtomicBoolean hasDoubts = new AtomicBoolean();
  private long nextNumber;

  private record KnownRequest(int slot, CompletableFuture<Integer> outcome) {}

  private record Slot(int index, long number, String client, UUID fingerprint, int records) {
    static Slot read(String name, byte[] bytes) {
      ByteReader reader = new ByteReader(bytes);
      int index = Integer.parseUnsignedInt(name, Character.MAX_RADIX);
      return new Slot(index, reader.varint(), reader.text(), reader.uuid(), (int) reader.varint());
    }

    byte[] bytes() {
      ByteWriter writer = new ByteWriter(48).varint(number).text(client);
      return writer.uuid(fingerprint).varint(records).toArray();
    }

    KnownRequest known() {
      return new KnownRequest(index, CompletableFuture.completedFuture(records));
    }
  }

  IdempotencyKeys(Ingest ingest, int capacity) throws IOException {
    this.ingest = ingest;
    this.capacity = capacity;
    List<Slot> slots = new ArrayList<>();
    SideState.readEach(
        NAMESPACE, ingest.state(NAMESPACE), (name, bytes) -> slots.add(Slot.read(name, bytes)));
    slots.sort(Comparator.comparingLong(Slot::number));
    slots.forEach(slot -> remember(slot, slot.known()));
  }

  /** Reads the keys that the queue holds. Blocks. */
  public static IdempotencyKeys load(Ingest ingest) throws IOException {
    return new IdempotencyKeys(ingest, CAPACITY);
  }

  /** A request's fingerprint: the first 128 bits of a SHA-256. */
  static UUID fingerprint(String client, String key, Message message) {
    ByteWriter head = new ByteWriter(128).text(client).text(key);
    head.text(message.source()).text(message.namedTable()).varint(message.headers().size());
    message.headers().forEach(header -> head.text(header.name()).sized(header.value()));
    Hasher sha = Hashing.sha256().newHasher().putBytes(head.view()).putBytes(message.payload());
    return new ByteReader(sha.hash().asBytes()).uuid();
  }

  /** The outcome of the same request, which may still wait for its sync; null if this is new. */
  synchronized @Nullable CompletableFuture<Integer> repeatOf(
      String client, UUID fingerprint, Runnable onRepeat) {
    KnownRequest first = known.get(client, fingerprint);
    if (first == null) {
      return null;
    }
    return first
        .outcome()
        .thenApply(
            records -> {
              onRepeat.run();
              return records;
            });
  }

  /** Commits the intake with its fingerprint, unless the same request got there first. */
  synchronized CompletableFuture<Integer> commitOnce(
      String client, UUID fingerprint, Intake intake, int records, Runnable onRepeat) {
    CompletableFuture<Integer> earlier = repeatOf(client, fingerprint, onRepeat);
    if (earlier != null) {
      return earlier;
    }
    int index = known.size() < capacity ? takenSlots.nextClearBit(0) : known.evict().value().slot();
    Slot slot = new Slot(index, nextNumber, client, fingerprint, records);
    intake.setState(NAMESPACE, slotName(index), slot.bytes());
    CompletableFuture<Integer> outcome = intake.commit().thenApply(sequence -> records);
    remember(slot, new KnownRequest(index, outcome));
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
  void resolveDoubts() throws IOException {
    if (!hasDoubts.getAndSet(false)) {
      return;
    }
    try {
      List<Item<UUID, KnownRequest>> failed = failedRequests();
      ingest.commitProbe(new Sender(Protocol.HTTP, ""), NAMESPACE).join();
      Map<String, byte[]> slots = ingest.state(NAMESPACE);
      failed.forEach(request -> resolve(request, slots));
    } catch (IOException | RuntimeException stillFailing) {
      hasDoubts.set(true);
      throw stillFailing;
    }
  }

  private synchronized List<Item<UUID, KnownRequest>> failedRequests() {
    return known.items().filter(item -> item.value().outcome().isCompletedExceptionally()).toList();
  }

  private synchronized void resolve(Item<UUID, KnownRequest> failed, Map<String, byte[]> slots) {
    if (!failed.value().equals(known.get(failed.client(), failed.key()))) {
      return;
    }
    String name = slotName(failed.value().slot());
    byte[] stored = slots.get(name);
    Slot slot = stored == null ? null : Slot.read(name, stored);
    if (slot != null && slot.fingerprint().equals(failed.key())) {
      remember(slot, slot.known());
    } else {
      forget(failed.client(), failed.key());
    }
  }

  private synchronized void remember(Slot slot, KnownRequest request) {
    forget(slot.client(), slot.fingerprint());
    known.put(slot.client(), slot.fingerprint(), request);
    takenSlots.set(slot.index());
    nextNumber = Math.max(nextNumber, slot.number() + 1);
  }

  private void forget(String client, UUID fingerprint) {
    KnownRequest forgotten = known.remove(client, fingerprint);
    if (forgotten != null) {
      takenSlots.clear(forgotten.slot());
    }
  }

  private static String slotName(int index) {
    return Integer.toString(index, Character.MAX_RADIX);
  }
}
