package io.headwater.app.cli.store;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminCommand.NoArguments;
import io.headwater.app.api.QueueApi;
import io.headwater.app.api.QueueApi.TableBacklog;
import io.headwater.app.api.StoreInspection;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.Confirmation;
import io.headwater.app.cli.context.StoreAccess;
import io.headwater.app.cli.context.TextTable;
import io.headwater.app.json.ExportFile;
import io.headwater.app.json.Json;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "queue",
    description = "Verifies, exports, imports, moves or clears the backlog by hand.")
public final class QueueCommand extends CliCommand {
  private static final String TABLE = "Only these tables; * stands for any text.";
  private static final String DESTINATION = "Only for this destination. Default: all.";

  @Command(
      name = "verify",
      description =
          "Reads and checks every stored value. It changes nothing, and exits with 1 on damage.")
  int verify(@Option(names = "--json", description = "Prints the report as JSON.") boolean json)
      throws ConfigException, IOException {
    try (StoreAccess store = new StoreAccess(this)) {
      StoreInspection report =
          store.run(QueueApi.VERIFY, new NoArguments(), item -> {}, StoreInspection::verify);
      if (json) {
        out().println(Json.pretty(report));
      } else {
        printReport(out(), report);
      }
      return report.healthy() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }

  @Command(
      name = "export",
      description =
          "Copies the queued records to a file, also from a stopped or damaged store. They stay"
              + " queued.")
  void export(
      @Parameters(paramLabel = "FILE", description = "A new file, or - for standard output.")
          Path path,
      @Option(names = "--table", paramLabel = "PATTERN", defaultValue = "*", description = TABLE)
          String table)
      throws ConfigException, IOException {
    ExportFile export = new ExportFile();
    try (StoreAccess store = new StoreAccess(this);
        JsonLinesOutput file = new JsonLinesOutput(path)) {
      JsonNode report =
          store.run(
              QueueApi.EXPORT,
              new QueueApi.Selection(table, null),
              line -> {
                export.add(line);
                file.write(line);
                store.showProgress(export.records());
              },
              (dir, output) -> Json.tree(StoreInspection.export(dir, new Glob(table), output)));
      file.write(export.trailer());
      file.finish();
      if (!report.path("healthy").asBoolean(true)) {
        printReport(err(), Json.MAPPER.treeToValue(report, StoreInspection.class));
      }
    }
    String note =
        "They stay queued here until they are delivered, or `queue clear --exported FILE`.";
    err().println("Exported " + export.records() + " records. " + note);
  }

  @Command(name = "import", description = "Queues the records of an export. They keep their ids.")
  void importFile(
      @Parameters(paramLabel = "FILE") Path path,
      @Option(
              names = "--partial",
              description = "Takes what there is of a file that is cut short or damaged.")
          boolean partial,
      @Option(
              names = "--skip",
              paramLabel = "N",
              description = "Leaves out the first N records, to go on after an interruption.")
          long skip,
      @Option(names = "--destination", paramLabel = "NAME", description = DESTINATION)
          @Nullable String destination)
      throws ConfigException, IOException {
    try (StoreAccess store = new StoreAccess(this)) {
      long imported = new Importer(store, err(), skip).backlog(path, partial, destination);
      out().println("Imported " + imported + " records.");
    }
  }

  @Command(name = "move", description = "Moves a table's backlog to the end of another table's.")
  void move(@Parameters(paramLabel = "FROM") String from, @Parameters(paramLabel = "TO") String to)
      throws ConfigException, IOException {
    try (StoreAccess store = new StoreAccess(this)) {
      long moved = store.run(QueueApi.MOVE, new QueueApi.MoveRequest(from, to)).count();
      if (moved == 0) {
        throw new IOException(from + " has no backlog; `status` lists the tables");
      }
      String note = "New ones still go to " + from + " until their sender or a route is changed.";
      out().println("Moved " + moved + " records. " + note);
    }
  }

  @Command(
      name = "clear",
      description = "Discards queued records, and counts them as discarded. It asks first.")
  void clear(
      @Option(names = "--table", paramLabel = "PATTERN", defaultValue = "*", description = TABLE)
          String table,
      @Option(
              names = "--exported",
              paramLabel = "FILE",
              description = "Only the records that this export has.")
          @Nullable Path exported,
      @Option(names = "--destination", paramLabel = "NAME", description = DESTINATION)
          @Nullable String destination,
      @Mixin Confirmation confirmation)
      throws ConfigException, IOException {
    try (StoreAccess store = new StoreAccess(this)) {
      ExportFile export = exported == null ? null : ExportFile.read(exported, false, line -> {});
      List<TableBacklog> tables = new ArrayList<>();
      QueueApi.BacklogSize backlog =
          store.run(
              QueueApi.LIST,
              new QueueApi.ListRequest(
                  table, destination, export == null ? null : export.through()),
              item -> tables.add(Json.MAPPER.treeToValue(item, TableBacklog.class)));
      // Clear only up to these sequences, to spare records that arrive while the question is open.
      Map<String, Long> through = new LinkedHashMap<>();
      tables.forEach(one -> through.put(one.table(), one.through()));
      String what = backlog.count() + " queued records";
      if (export != null) {
        if (!export.header().path("store_id").asText().equals(backlog.storeId())) {
          throw new IOException(
              exported + " was exported from another store; nothing was discarded");
        }
        what = "the " + what + " that are in " + exported;
      }
      if (!through.isEmpty()) {
        TextTable.printFields(err(), List.of("table", "count"), tables);
        confirmation.requireToDiscard(err(), "Discard " + what + "?");
      }
      long cleared =
          store.run(QueueApi.CLEAR, new QueueApi.ClearRequest(through, destination)).count();
      out().println("Cleared " + cleared + " records.");
    }
  }

  private static void printReport(PrintWriter out, StoreInspection report) {
    TextTable.printFields(out, List.of("table", "readable", "missing"), report.tables());
    report.problems().forEach(problem -> out.println(Text.printable(problem)));
    out.printf(
        "Checked %s values in %s files: %s%n",
        report.values(),
        report.files(),
        report.healthy()
            ? "no damage."
            : "the store is damaged. A running gateway saves what is readable by itself.");
  }
}
