package io.headwater.core.forward.schema;

import io.headwater.core.clock.Backoff;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.context.ForwardSettings.SchemaPeriods;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Reads schemas in the background, one at a time: those of tables with traffic or dead letters. A
 * failed read leaves the kept schema, and only lanes report failures.
 */
public final class SchemaRefresher {
  private final ForwardContext context;
  private final SchemaCache schemas;
  private final SchemaPeriods periods;
  private final Scheduler scheduler;
  private final BooleanSupplier mayRead;
  private final BooleanSupplier isStopping;

  /** For each table with dead letters, the period that doubles with each read. */
  private Map<TableName, Duration> letterPeriods = new HashMap<>();

  private long nextQuietNanos;

  public SchemaRefresher(
      ForwardContext context,
      SchemaCache schemas,
      BooleanSupplier mayRead,
      BooleanSupplier isStopping) {
    this.context = context;
    this.schemas = schemas;
    this.periods = context.settings().schemaPeriods();
    this.scheduler = context.scheduler();
    this.mayRead = mayRead;
    this.isStopping = isStopping;
    this.nextQuietNanos = scheduler.nanos();
  }

  public void start() {
    readEach(due().iterator(), () -> scheduler.after(periods.shortest().toNanos(), this::start));
  }

  /** Rereads the schemas of tables with dead letters now, and others before their next batch. */
  public void readAllAgain() {
    schemas.expireAll();
    letterPeriods.clear();
    readEach(due().iterator(), () -> {});
  }

  /** Brings the next reads forward, since an operator who changed one table may mend others. */
  public void schemaChanged(TableName table) {
    letterPeriods.remove(table);
    nextQuietNanos = scheduler.nanos();
  }

  private void readEach(Iterator<TableName> tables, Runnable then) {
    if (isStopping.getAsBoolean()) {
      return;
    }
    if (tables.hasNext() && mayRead.getAsBoolean()) {
      scheduler.whenDone(schemas.refresh(tables.next()), done -> readEach(tables, then));
    } else {
      then.run();
    }
  }

  private List<TableName> due() {
    List<TableName> due = new ArrayList<>();
    List<TableName> quiet = new ArrayList<>();
    Map<TableName, Duration> nextPeriods = new HashMap<>();
    // Senders that make many dead letters are refused, which hides their traffic.
    boolean refusesSenders = context.queue().pushback() != null;
    for (TableProgress progress : context.queue().progress(context.name())) {
      TableName table = progress.table();
      if (table == null) {
        continue;
      }
      if (progress.counts().deadLetters() == 0) {
        Duration period = schemas.hasFailed(table) ? periods.troubled() : periods.steady();
        if (schemas.takeUsed(table) && (periods.isFixed() || schemas.isOlderThan(table, period))) {
          due.add(table);
        }
        continue;
      }
      Duration period = letterPeriods.getOrDefault(table, periods.shortest());
      if (periods.isFixed() || schemas.isExpired(table)) {
        due.add(table);
      } else if (!schemas.isUsed(table) && !refusesSenders) {
        quiet.add(table);
      } else if (schemas.isOlderThan(table, period)) {
        due.add(table);
        period =
            Duration.ofNanos(Backoff.doubled(period.toNanos(), 0, periods.troubled().toNanos()));
      }
      nextPeriods.put(table, period);
    }
    letterPeriods = nextPeriods;
    TableName oldest = quiet.stream().max(Comparator.comparingLong(schemas::ageNanos)).orElse(null);
    boolean isQuietTurn = scheduler.nanos() - nextQuietNanos >= 0;
    if (oldest != null && isQuietTurn && schemas.isOlderThan(oldest, periods.quiet())) {
      nextQuietNanos = scheduler.nanos() + periods.quiet().toNanos();
      due.add(oldest);
    }
    return due;
  }
}
