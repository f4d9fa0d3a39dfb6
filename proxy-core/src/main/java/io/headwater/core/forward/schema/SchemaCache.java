package io.headwater.core.forward.schema;

import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.forward.batch.KnownSchema;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import io.headwater.core.schema.TableSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The schemas of one destination's tables, with a copy in the queue's side state. It forgets a
 * table when the queue does, which bounds it. Thread-safe; no call blocks.
 */
public final class SchemaCache {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaCache.class);

  private final String name;
  private final String namespace;
  private final Destination destination;
  private final ForwardSettings settings;
  private final RecordQueue queue;
  private final Map<TableName, KnownSchema> known = new ConcurrentHashMap<>();
  private final Map<TableName, TableSchema> onDisk = new ConcurrentHashMap<>();
  private final Map<TableName, Long> askedNanos = new ConcurrentHashMap<>();
  private final Set<TableName> failed = ConcurrentHashMap.newKeySet();
  private final Map<TableName, CompletableFuture<KnownSchema>> underWay = new ConcurrentHashMap<>();
  private final Set<TableName> used = ConcurrentHashMap.newKeySet();
  private final List<Consumer<TableName>> listeners = new CopyOnWriteArrayList<>();
  private volatile @Nullable Scheduler scheduler;

  public SchemaCache(
      String name, Destination destination, ForwardSettings settings, RecordQueue queue) {
    this.name = name;
    this.namespace = namespaceOf(name);
    this.destination = destination;
    this.settings = settings;
    this.queue = queue;
  }

  /** Loads the stored schemas. Blocks. */
  public void load(Scheduler scheduler) throws IOException {
    this.scheduler = scheduler;
    SideState.readEach(
        namespace,
        queue.state(namespace),
        (table, bytes) -> onDisk.put(new TableName(table), TableSchema.fromBytes(bytes)));
    onDisk.forEach((table, schema) -> known.putIfAbsent(table, new KnownSchema(schema, false, 0)));
  }

  /** The newest schema that the destination showed, or null. */
  public @Nullable TableSchema kept(TableName table) {
    return known(table).schema();
  }

  public KnownSchema known(TableName table) {
    return known.getOrDefault(table, KnownSchema.NOTHING);
  }

  /** The listener runs on any thread, when a table's schema is first known or has changed. */
  public void onChange(Consumer<TableName> listener) {
    listeners.add(listener);
  }

  /**
   * Asks the destination, or joins the read that is under way. Completes on any thread. Fails with
   * a {@link DeliveryFailure}, and then what was known stays.
   */
  public CompletableFuture<KnownSchema> refresh(TableName table) {
    CompletableFuture<KnownSchema> result = new CompletableFuture<>();
    CompletableFuture<KnownSchema> earlier = underWay.putIfAbsent(table, result);
    if (earlier != null) {
      return earlier.copy();
    }
    askedNanos.put(table, scheduler().nanos());
    used.remove(table);
    long covered = queue.progress(name, table).lastSequence();
    CompletableFuture<SchemaAnswer> asked = destination.schema(table);
    Duration timeout = settings.connectTimeout();
    DeliveryFailure late = DeliveryFailure.timeout("the table's schema did not come", timeout);
    Scheduler.Timer deadline =
        scheduler().after(timeout.toNanos(), () -> asked.completeExceptionally(late));
    return asked
        .thenApply(answer -> learn(table, answer, covered))
        .handle(
            (learned, failure) -> {
              deadline.cancel();
              // The schema's age counts from the answer, or a slow read would be due again at once.
              askedNanos.replace(table, scheduler().nanos());
              if (failure == null) {
                failed.remove(table);
              } else {
                failed.add(table);
              }
              underWay.remove(table);
              return failure == null
                  ? result.complete(learned)
                  : result.completeExceptionally(DeliveryFailure.from(failure));
            })
        .thenCompose(completed -> result);
  }

  /** The time since the last read, whether or not it succeeded. */
  public long ageNanos(TableName table) {
    Long asked = askedNanos.get(table);
    return asked == null ? Long.MAX_VALUE : scheduler().nanos() - asked;
  }

  boolean isOlderThan(TableName table, Duration age) {
    return ageNanos(table) >= age.toNanos();
  }

  /** Whether no read of the schema has begun since the start, or since {@link #expire}. */
  boolean isExpired(TableName table) {
    return !askedNanos.containsKey(table);
  }

  public void expire(TableName table) {
    askedNanos.remove(table);
  }

  void expireAll() {
    askedNanos.clear();
  }

  public boolean hasFailed(TableName table) {
    return failed.contains(table);
  }

  public boolean isAsking() {
    return !underWay.isEmpty();
  }

  boolean isAsking(TableName table) {
    return underWay.containsKey(table);
  }

  void markUsed(TableName table) {
    used.add(table);
  }

  /** Whether the table has had traffic since the last read of its schema. */
  boolean isUsed(TableName table) {
    return used.contains(table);
  }

  /** Whether the table has had traffic, as in {@link #isUsed}. Also clears the mark. */
  boolean takeUsed(TableName table) {
    return used.remove(table);
  }

  /** Forgets every table but these, on disk too. */
  public void keepOnly(Set<TableName> tables) {
    known.keySet().retainAll(tables);
    askedNanos.keySet().retainAll(tables);
    used.retainAll(tables);
    failed.retainAll(tables);
    save(onDisk.keySet().stream().filter(table -> !tables.contains(table)).toList(), null);
  }

  private KnownSchema learn(TableName table, SchemaAnswer answer, long covered) {
    KnownSchema before = known(table);
    TableSchema shown = answer.schema();
    boolean changed = shown != null && !shown.equals(before.schema());
    KnownSchema after =
        new KnownSchema(changed ? shown : before.schema(), answer.refused(), covered);
    known.put(table, after);
    if (after.refused() && !before.refused()) {
      LOG.warn(
          "The schema is not shown, so the destination judges the rows: destination={} table={}",
          name,
          table);
    }
    TableSchema toKeep = shown != null && shown.isFixed() ? shown : null;
    if (shown != null && !Objects.equals(toKeep, onDisk.get(table))) {
      save(List.of(table), toKeep);
    }
    if (changed) {
      if (before.schema() != null) {
        LOG.info("The schema changed: destination={} table={}", name, table);
      }
      listeners.forEach(listener -> listener.accept(table));
    }
    return after;
  }

  /** Stores the schema, or deletes it if null. A failed write is retried at the next occasion. */
  private void save(List<TableName> tables, @Nullable TableSchema schema) {
    if (tables.isEmpty()) {
      return;
    }
    byte[] bytes = schema == null ? null : schema.toBytes();
    List<Change> changes = new ArrayList<>();
    tables.forEach(table -> changes.add(new Change.SetState(namespace, table.name(), bytes)));
    queue
        .write(changes)
        .thenRun(() -> tables.forEach(table -> onDisk.compute(table, (unused, old) -> schema)))
        .exceptionally(refused -> null);
  }

  private Scheduler scheduler() {
    return Objects.requireNonNull(scheduler, "the forwarder has not started");
  }

  /** The side state that holds a destination's kept schemas, by table. */
  public static String namespaceOf(String destination) {
    return "schemas." + destination;
  }
}
