package io.headwater.storage;

import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Decides whether there is room for more. Thread-safe. */
final class Admission {
  private final QueueSettings settings;
  private final Space space;
  private final Ledgers ledgers;
  private final Set<TableName> tables = ConcurrentHashMap.newKeySet();

  Admission(QueueSettings settings, Space space, Ledgers ledgers) {
    this.settings = settings;
    this.space = space;
    this.ledgers = ledgers;
    ledgers.all().stream().map(Ledger::table).filter(Objects::nonNull).forEach(tables::add);
  }

  void admit(TableName table, long bytes) throws Refusal {
    requireSlot(table);
    requireRoom(bytes);
  }

  void admitDeadLetter(@Nullable TableName table, long bytes) throws Refusal {
    if (table != null) {
      requireSlot(table);
    }
    long kept = ledgers.all().stream().mapToLong(Ledger::deadLetterBytes).sum();
    if (kept + bytes > space.capacityBytes() / 10) {
      throw new Refusal(Refusal.Kind.FULL, "the dead letters have used their tenth of the queue");
    }
    requireRoom(bytes);
  }

  private void requireRoom(long bytes) throws Refusal {
    if (space.roomAfter(bytes) < 0) {
      throw new Refusal(
          Refusal.Kind.FULL,
          space.isDiskTheLimit() ? "the gateway's disk is full" : "the queue is full");
    }
  }

  private void requireSlot(TableName table) throws Refusal {
    if (tables.contains(table)) {
      return;
    }
    synchronized (this) {
      if (tables.size() >= settings.maxTables() && !tables.contains(table)) {
        throw new Refusal(
            Refusal.Kind.NO_TABLE,
            "no place for the new table "
                + table
                + ": the queue has its limit of "
                + settings.maxTables()
                + " tables (queue.max_tables)");
      }
      tables.add(table);
    }
  }
}
