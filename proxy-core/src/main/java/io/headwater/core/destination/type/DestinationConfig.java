package io.headwater.core.destination.type;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.Destination;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.uplink.UplinkMeter;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One entry of {@code destinations}.
 *
 * @param monthlyBudgetBytes 0 for none
 * @param systemColumns the system columns that every row gets, as if its route asked for them
 * @param dropsOldest whether its backlog is given up when the queue is full
 */
public record DestinationConfig(
    String name,
    DestinationType type,
    DestinationSettings settings,
    ForwardSettings forwarding,
    long monthlyBudgetBytes,
    Set<SystemColumn> systemColumns,
    boolean dropsOldest) {
  /** Makes an instance with no queue behind it, to try the settings out. The caller closes it. */
  public Destination createForCheck(UplinkMeter meter) throws IOException {
    return settings.create(
        new DestinationContext(forwarding, System.getenv(), MachineClock.system(), meter, null));
  }

  /** A writer of SQL for the destination's tables, with the system columns of every row. */
  public TableSql tableSql() {
    TableSql sql = settings.tableSql();
    Stream<Column> system =
        systemColumns.stream()
            .sorted()
            .map(column -> new Column(column.column(), TableSchema.typeOf(column), true));
    return new TableSql(
        sql.dialect(), sql.principal(), Stream.concat(system, sql.required().stream()).toList());
  }
}
