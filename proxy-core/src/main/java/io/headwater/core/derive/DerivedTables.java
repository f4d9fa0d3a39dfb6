package io.headwater.core.derive;

import io.headwater.core.derive.Deriver.Mode;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a gateway's derived tables, and brings them into line with the config. One thread calls
 * {@link #runOnce}. Any thread may call the other methods, of which most block.
 */
public final class DerivedTables {
  private static final Logger LOG = LoggerFactory.getLogger(DerivedTables.class);

  /** How long a reload or a stop reads on, so that a few seconds' records are no backlog. */
  private static final long CATCH_UP_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final DeriveContext context;

  /** Fair, so that a reload gets its turn during a long backlog. */
  private final Lock lock = new ReentrantLock(true);

  /** Each after the one that feeds it. One that the config has lost stays until its cursor goes. */
  private volatile List<RetryingDeriver> running;

  private List<DerivedTable> wanted;

  /** Whether the cursors and the stored definitions are those of the config. */
  private volatile boolean isInLine;

  private long nextAlignNanos;
  private boolean isInDoubt;
  private boolean isStopped;
  private volatile boolean isDraining;

  /**
   * Any other table that has a cursor in the queue reads its backlog, and is then removed. Blocks.
   */
  public DerivedTables(List<DerivedTable> tables, DeriveContext context) throws IOException {
    this.context = context;
    this.wanted = tables;
    this.running =
        withCursors(tables, context).stream()
            .map(table -> new RetryingDeriver(table, context))
            .toList();
    this.isInLine = removedDefinitions().isEmpty() && runsOnlyWanted();
    this.nextAlignNanos = context.clock().nanos();
  }

  /** Whether {@link #runOnce} has nothing to do until the config changes. */
  public boolean isUnused() {
    return isInLine && running.isEmpty();
  }

  public List<DerivedTableMonitor> monitors() {
    return running.stream().map(RetryingDeriver::monitor).toList();
  }

  /** Takes a step for each table, and returns whether another round should follow at once. */
  public boolean runOnce() {
    lock.lock();
    try {
      if (isStopped) {
        return false;
      }
      if (!isInLine && context.clock().nanos() - nextAlignNanos >= 0) {
        align(true);
      }
      boolean isBehind = false;
      for (RetryingDeriver one : running) {
        isBehind |= step(one);
      }
      return isBehind;
    } finally {
      lock.unlock();
    }
  }

  /** Closes every window as soon as its source is read, from now on. */
  public void drain() {
    isDraining = true;
  }

  /**
   * Refuses a config that takes away a table which has a backlog or dead letters.
   *
   * @param mayRetire whether a table that is simply gone may stay until it has neither
   */
  public void requireNothingStranded(List<DerivedTable> next, boolean mayRetire)
      throws IOException {
    lock.lock();
    try {
      for (RetryingDeriver one : running) {
        boolean isReplaced =
            next.stream().anyMatch(table -> table.table().equals(one.table().table()));
        boolean mayStay = !isReplaced && (mayRetire || !hasCursorOf(wanted, one.table()));
        if (!hasCursorOf(next, one.table()) && !mayStay) {
          requireRemovable(one);
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Applies a config's tables. New ones get their cursors before its routes apply, and old ones
   * lose theirs after, so that no record finds its only reader missing. What fails is tried again.
   */
  public void applyConfig(List<DerivedTable> next, Runnable applyRoutes) {
    lock.lock();
    try {
      wanted = next;
      isInLine = false;
      align(false);
      applyRoutes.run();
      align(true);
    } finally {
      lock.unlock();
    }
  }

  /** Reads the last records and saves. Open windows stay in the store for the next start. */
  public void stop() {
    lock.lock();
    try {
      isStopped = true;
      long deadlineNanos = context.clock().nanos() + CATCH_UP_NANOS;
      running.forEach(one -> catchUp(one, deadlineNanos));
    } finally {
      lock.unlock();
    }
  }

  private boolean step(RetryingDeriver one) {
    long others = 0;
    for (RetryingDeriver other : running) {
      others += other.equals(one) ? 0 : other.monitor().stateBytes();
    }
    // A table may use what the others leave, and always an equal share.
    long limit = context.stateBytes();
    long allowed = Math.max(limit / running.size(), limit - others);
    Mode mode = isDraining ? Mode.DRAINING : Mode.RUNNING;
    return one.step(isFedInFull(one) ? mode : Mode.READING, allowed);
  }

  private boolean isFedInFull(RetryingDeriver one) {
    return running.stream()
        .filter(source -> source.table().table().equals(one.table().from()))
        .allMatch(source -> source.isCurrent() && isFedInFull(source));
  }

  private void catchUp(RetryingDeriver one, long deadlineNanos) {
    boolean isBehind = step(one);
    while (isBehind && context.clock().nanos() - deadlineNanos < 0) {
      isBehind = step(one);
    }
    one.save();
  }

  private void requireRemovable(RetryingDeriver one) throws IOException {
    catchUp(one, context.clock().nanos() + CATCH_UP_NANOS);
    DerivedTable table = one.table();
    RecordCounts counts = context.queue().progress(table.name(), table.from()).counts();
    long backlog = one.isCurrent() ? 0 : counts.queued();
    if (backlog + counts.deadLetters() > 0) {
      String message =
          "the derived table %s has a backlog of %s records and %s dead letters from %s, so it"
              + " cannot be removed or read another table. Let it catch up, or run `queue clear"
              + " --destination %s`, and replay or purge its dead letters.";
      throw new IOException(
          message.formatted(
              table.table(), backlog, counts.deadLetters(), table.from(), table.table()));
    }
  }

  private void align(boolean removes) {
    nextAlignNanos = context.clock().nanos() + RETRY_NANOS;
    try {
      if (isInDoubt) {
        StoredDefinition.settleDoubt(context.queue());
      }
      isInDoubt = true;
      if (removes) {
        removeUnwanted();
      }
      addWanted();
      if (removes) {
        for (Map.Entry<TableName, StoredDefinition> gone : removedDefinitions().entrySet()) {
          gone.getValue().uninstall(gone.getKey(), context);
        }
        isInLine = runsOnlyWanted();
      }
      isInDoubt = false;
    } catch (IOException | Refusal e) {
      LOG.warn("A change of the derived tables waits for the queue: {}", e.getMessage());
    }
  }

  private void removeUnwanted() throws IOException, Refusal {
    for (RetryingDeriver one : running) {
      TableName table = one.table().table();
      if (!hasCursorOf(wanted, one.table()) && !awaitsLastRows(one)) {
        // A record may have come since the reload was checked, and a pause must not strand it.
        one.monitor().setPaused(false);
        catchUp(one, context.clock().nanos() + CATCH_UP_NANOS);
        if (one.isCurrent() && context.cursors().remove(table)) {
          running = running.stream().filter(other -> !other.equals(one)).toList();
          // Its last rows come now, while a removed table that it feeds can still read them.
          StoredDefinition.of(one.table()).uninstall(table, context);
          LOG.info("A derived table is removed: table={}", table);
        } else if (one.isCurrent() && !one.table().isRetired() && hasDeadLetters(one.table())) {
          one.redefine(DerivedTable.retired(table, one.table().from()));
          step(one);
          LOG.warn(
              "A removed derived table stays until its dead letters are purged: table={}", table);
        }
      }
    }
  }

  /** Whether the table that feeds it is being removed too, and has not made its last rows. */
  private boolean awaitsLastRows(RetryingDeriver one) {
    return running.stream()
        .filter(source -> source.table().table().equals(one.table().from()))
        .anyMatch(
            source ->
                !hasCursorOf(wanted, source.table())
                    && !(source.table().isRetired() && source.isCurrent()));
  }

  private boolean hasDeadLetters(DerivedTable table) {
    return context.queue().progress(table.name(), table.from()).counts().deadLetters() > 0;
  }

  private boolean runsOnlyWanted() {
    return running.stream().map(RetryingDeriver::table).toList().equals(wanted);
  }

  /** The configured tables, and then the stored ones that have the other cursors. */
  private static List<DerivedTable> withCursors(List<DerivedTable> tables, DeriveContext context)
      throws IOException {
    Map<TableName, TableName> others = new LinkedHashMap<>(context.cursors().sources());
    List<DerivedTable> all = new ArrayList<>(tables);
    tables.forEach(table -> others.remove(table.table()));
    Map<TableName, StoredDefinition> stored = StoredDefinition.readAll(context.queue());
    others.forEach(
        (table, from) -> {
          StoredDefinition last = stored.get(table);
          all.add(
              last != null && last.defined().from().equals(from)
                  ? last.revived(context)
                  : DerivedTable.retired(table, from));
        });
    return all;
  }

  private void addWanted() throws IOException {
    Map<TableName, RetryingDeriver> old = new LinkedHashMap<>();
    running.forEach(one -> old.put(one.table().table(), one));
    List<RetryingDeriver> next = new ArrayList<>();
    for (DerivedTable table : wanted) {
      RetryingDeriver one = old.get(table.table());
      if (one == null) {
        context.cursors().add(table.table(), table.from());
        next.add(new RetryingDeriver(table, context));
      } else if (one.table().from().equals(table.from())) {
        one.redefine(table);
        next.add(old.remove(table.table()));
      }
    }
    next.addAll(old.values());
    running = List.copyOf(next);
  }

  private Map<TableName, StoredDefinition> removedDefinitions() throws IOException {
    Map<TableName, StoredDefinition> stored = StoredDefinition.readAll(context.queue());
    running.forEach(one -> stored.remove(one.table().table()));
    return stored;
  }

  /** Whether one of the entries has the same table and source, and so the same cursor. */
  private static boolean hasCursorOf(List<DerivedTable> tables, DerivedTable like) {
    return tables.stream()
        .anyMatch(one -> one.table().equals(like.table()) && one.from().equals(like.from()));
  }
}
