package io.headwater.app.console;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.headwater.app.run.DestinationProbe;
import io.headwater.app.run.RunningDestination;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Signs in to a destination, reads its tables' schemas and opens their streams. Sends no row. */
record DestinationTrial(RecordQueue queue, List<RunningDestination> destinations) {
  private static final int MAX_TABLES = 5;
  private static final String NO_TABLE = "No table yet";

  record Report(List<TableResult> tables, int untested) {}

  record TableResult(
      String table,
      boolean ok,
      String detail,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String advice) {}

  /** Tries the destination of this name. Blocks. */
  Report run(String name) throws IOException {
    RunningDestination running =
        destinations.stream()
            .filter(each -> each.name().equals(name))
            .findAny()
            .orElseThrow(() -> new IOException("no destination is named " + Text.quote(name)));
    DestinationConfig config = running.config();
    List<TableName> tables = tablesToTry(running);
    if (config.type().isLocal()) {
      return tryTables(new DestinationProbe(running.destination(), config.forwarding()), tables);
    }
    // A new instance, since the forwarder's may hold a token from before the secret was revoked.
    try (Destination fresh = config.createForCheck(running.uplink())) {
      return tryTables(new DestinationProbe(fresh, config.forwarding()), tables);
    }
  }

  private static Report tryTables(DestinationProbe probe, List<TableName> tables) {
    if (tables.isEmpty()) {
      return new Report(List.of(trySignIn(probe)), 0);
    }
    List<TableResult> results = new ArrayList<>();
    for (TableName table : tables.subList(0, Math.min(tables.size(), MAX_TABLES))) {
      try {
        String detail = "Signed in, " + describe(probe.schema(table)) + ", and opened a stream.";
        probe.openAndClose(table);
        results.add(new TableResult(table.name(), true, detail, null));
      } catch (DeliveryFailure failure) {
        results.add(new TableResult(table.name(), false, failure.detail(), failure.advice()));
        if (failure.problem() != DeliveryFailure.Problem.TABLE) {
          break;
        }
      }
    }
    return new Report(results, tables.size() - results.size());
  }

  private static TableResult trySignIn(DestinationProbe probe) {
    try {
      probe.signIn(List.of());
      return new TableResult(NO_TABLE, true, "Signed in. No stream was opened.", null);
    } catch (DeliveryFailure failure) {
      return new TableResult(NO_TABLE, false, failure.detail(), failure.advice());
    }
  }

  /** The tables that have had records, with the held tables first. */
  private List<TableName> tablesToTry(RunningDestination running) {
    Set<TableName> held = running.forwarder().holds().keySet();
    return queue.progress(running.name()).stream()
        .filter(progress -> progress.counts().accepted() > 0)
        .map(TableProgress::table)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparing(table -> !held.contains(table)))
        .toList();
  }

  private static String describe(SchemaAnswer answer) {
    TableSchema schema = answer.schema();
    return schema == null
        ? "was refused the schema (so rows go as they are)"
        : "read a schema of " + schema.columns().size() + " columns";
  }
}
