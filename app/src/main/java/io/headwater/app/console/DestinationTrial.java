package io.headwater.app.console;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.headwater.app.run.DestinationProbe;
import io.headwater.app.run.OpenStore;
import io.headwater.app.run.RunningDestination;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Signs in to a destination, reads its tables' schemas and opens their streams. Sends no row. */
record DestinationTrial(OpenStore store, List<RunningDestination> destinations) {
  private static final int MAX_TABLES = 5;
  private static final String NO_TABLE = "No table yet";

  record Report(List<TableResult> tables, int untested) {}

  record TableResult(
      String table,
      boolean ok,
      String detail,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String advice) {}

  /** A table is needed if the config names it or records wait for it. Any other may be gone. */
  private record Candidate(TableName table, boolean hasHadRecords, boolean isNeeded) {}

  /** Tries the destination of this name. Blocks. */
  Report run(String name) throws IOException {
    RunningDestination running =
        destinations.stream()
            .filter(each -> each.name().equals(name))
            .findAny()
            .orElseThrow(() -> new IOException("no destination is named " + Text.quote(name)));
    DestinationConfig config = running.config();
    List<Candidate> tables = tablesToTry(running);
    if (config.type().isLocal()) {
      DestinationProbe probe = new DestinationProbe(running.destination(), config.forwarding());
      // A stream would make the table of a route that has had no record yet.
      return tryTables(probe, tables.stream().filter(Candidate::hasHadRecords).toList());
    }
    // A new instance, since the forwarder's may hold a token from before the secret was revoked.
    try (Destination fresh = config.createForCheck(running.uplink())) {
      return tryTables(new DestinationProbe(fresh, config.forwarding()), tables);
    }
  }

  private static Report tryTables(DestinationProbe probe, List<Candidate> tables) {
    List<TableResult> results = new ArrayList<>();
    int tried = 0;
    for (Candidate candidate : tables.subList(0, Math.min(tables.size(), MAX_TABLES))) {
      TableName table = candidate.table();
      tried++;
      try {
        String detail = "Signed in, " + describe(probe.schema(table)) + ", and opened a stream.";
        probe.openAndClose(table);
        results.add(new TableResult(table.name(), true, detail, null));
      } catch (DeliveryFailure failure) {
        boolean isOfTable = failure.problem() == DeliveryFailure.Problem.TABLE;
        if (candidate.isNeeded() || !isOfTable) {
          results.add(new TableResult(table.name(), false, failure.detail(), failure.advice()));
        }
        if (!isOfTable) {
          break;
        }
      }
    }
    return new Report(
        results.isEmpty() ? List.of(trySignIn(probe)) : results, tables.size() - tried);
  }

  private static TableResult trySignIn(DestinationProbe probe) {
    try {
      probe.signIn(List.of());
      return new TableResult(
          NO_TABLE, true, "Signed in and connected. No stream was opened.", null);
    } catch (DeliveryFailure failure) {
      return new TableResult(NO_TABLE, false, failure.detail(), failure.advice());
    }
  }

  /** The held tables, then the others that are needed, and then those that once took rows. */
  private List<Candidate> tablesToTry(RunningDestination running) {
    Set<TableName> held = running.forwarder().holds().keySet();
    Set<TableName> named = new LinkedHashSet<>(store.currentConfig().namedTables(running.name()));
    List<Candidate> tables = new ArrayList<>();
    for (TableProgress progress : store.queue().progress(running.name())) {
      TableName table = progress.table();
      RecordCounts counts = progress.counts();
      if (table != null && counts.accepted() > 0) {
        boolean isNeeded = named.remove(table) || counts.queued() + counts.deadLetters() > 0;
        if (isNeeded || counts.delivered() > 0) {
          tables.add(new Candidate(table, true, isNeeded));
        }
      }
    }
    named.forEach(table -> tables.add(new Candidate(table, false, true)));
    tables.sort(
        Comparator.comparing((Candidate one) -> !held.contains(one.table()))
            .thenComparing(one -> !one.isNeeded()));
    return tables;
  }

  private static String describe(SchemaAnswer answer) {
    TableSchema schema = answer.schema();
    return schema == null
        ? "was refused the schema (so rows go as they are)"
        : "read the schema (columns: " + schema.columns().size() + ")";
  }
}
