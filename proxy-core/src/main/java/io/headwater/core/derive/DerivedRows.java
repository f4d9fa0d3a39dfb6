package io.headwater.core.derive;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.format.registry.WindowFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The rows of one derived table that wait for its next commit. */
final class DerivedRows implements Derivation.Output {
  private static final Protocol PROTOCOL = new Protocol("DERIVED", false, false);

  /** The memory of a change beside its bytes. */
  private static final int CHANGE_BYTES = 128;

  private final TableName table;
  private final TableName from;
  private final List<String> keys;
  private final Sender gateway;
  private final MachineClock clock;
  private final UUID origin = UUID.randomUUID();
  private final List<Change> rows = new ArrayList<>();
  private long lastId;
  private long bytes;

  /** {@code destinations} are names, as in {@link DerivedTable}. */
  DerivedRows(TableName table, TableName from, List<String> destinations, DeriveContext context) {
    this.table = table;
    this.from = from;
    this.keys = destinations.stream().map(context.queue()::routingKey).toList();
    this.gateway = new Sender(PROTOCOL, context.gatewayId());
    this.clock = context.clock();
  }

  @Override
  public void addWindow(byte[] json, @Nullable Receipt onUnsetClock) {
    Format format = onUnsetClock == null ? WindowFormat.WINDOW : WindowFormat.UNSET_CLOCK_WINDOW;
    Routing routing = new Routing(table.name(), "", format, keys);
    Receipt receipt = onUnsetClock == null ? clock.now() : onUnsetClock;
    add(new Envelope(gateway, from.name(), List.of(), routing, receipt), json);
  }

  /** Adds a source's record under a new id. It keeps its route, and so its shape. */
  @Override
  public void addCopy(QueuedRecord record) {
    Routing old = record.envelope().routing();
    Routing routing = new Routing(table.name(), old.route(), old.format(), keys);
    add(record.envelope().withRouting(routing), record.payload());
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  void drainTo(List<Change> changes) {
    changes.addAll(rows);
    rows.clear();
    bytes = 0;
  }

  private void add(Envelope envelope, byte[] payload) {
    RecordId id = new RecordId(origin, ++lastId);
    Change row = new Change.Enqueue(table, RecordGroup.of(id, envelope, payload));
    rows.add(row);
    bytes += row.bytes() + CHANGE_BYTES;
  }
}
