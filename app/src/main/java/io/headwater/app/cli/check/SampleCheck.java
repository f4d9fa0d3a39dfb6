package io.headwater.app.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.api.TableApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.StoreAccess;
import io.headwater.app.config.Config;
import io.headwater.app.suggest.SampleField;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.config.ConfigException;
import io.headwater.core.derive.DerivedPreview;
import io.headwater.core.derive.DerivedTable;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.FittedRow;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.MessagePreview;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.Router;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * {@code check --sample}: what one message would become. It sends and queues nothing.
 *
 * @param live whether rows are fitted to the destination's schema, and not to the kept one
 */
record SampleCheck(CliCommand cli, Config config, CheckReport report, boolean live) {

  void run(Protocol protocol, Message message, List<CheckedDestination> destinations)
      throws ConfigException {
    report.heading(
        "A message to " + Text.quote(message.source()) + " over " + protocol.name() + ":");
    Router router =
        new Router(
            config.routes(), config.unroutedTable(), config.defaultDestinations(), name -> name);
    describe(router.route(message.source(), message.namedTable(), message.declaredFormat()));
    SortReport sorting = new SortReport(report);
    MessagePreview outcome;
    try {
      outcome =
          MessagePreview.of(
              router, config.limits(), new Sender(protocol, "check"), message, sorting);
    } catch (Refusal why) {
      boolean isKept = why.kind() == Refusal.Kind.UNDECODABLE && protocol.keepsUndecodable();
      isKept |= why.kind() == Refusal.Kind.NO_TABLE && protocol.keepsUnrouted();
      report.fail(describeRefusal(isKept) + why.reason());
      return;
    }
    if (outcome.target() instanceof RouteTarget.None none) {
      report.fail(describeRefusal(protocol.keepsUnrouted()) + none.reason());
    } else if (outcome.target() instanceof RouteTarget.Ignore) {
      report.fail("it is ignored: acknowledged, counted and not stored");
    } else if (!outcome.byTable().isEmpty()) {
      if (outcome.filtered() > 0) {
        report.line("filter", "takes out " + outcome.filtered() + " of its records");
      }
      showRows(outcome, destinations);
    } else if (!sorting.hasDeadLetters()) {
      String why = sorting.records() > 0 ? "no route stores a record of it" : "it holds no record";
      report.fail(
          "it is acknowledged and makes no row: "
              + (outcome.filtered() > 0 ? "the route's filter takes it out" : why));
    }
  }

  private void showRows(MessagePreview outcome, List<CheckedDestination> destinations)
      throws ConfigException {
    boolean namesTables = outcome.target() instanceof RouteTarget.Conditional;
    for (Map.Entry<TableName, List<QueuedRecord>> table : outcome.byTable().entrySet()) {
      List<QueuedRecord> records = table.getValue();
      showAddedColumns(table.getKey(), records);
      boolean isShown = false;
      for (CheckedDestination destination : destinations) {
        String name = destination.target().name();
        List<QueuedRecord> own =
            records.stream().filter(record -> record.envelope().routing().isFor(name)).toList();
        if (!own.isEmpty()) {
          report.heading("In " + name + (namesTables ? ", " + table.getKey() : "") + ":");
          fit(destination, table.getKey(), own);
          isShown = true;
        }
      }
      List<String> named = records.get(0).envelope().routing().destinations();
      if (!isShown && !named.contains(Routing.NO_DESTINATION)) {
        report.fail("its route sends it only to " + String.join(", ", named));
      }
      showDerived(table.getKey(), records);
    }
  }

  /** Shows the rows that derived tables would make, if the sample were all that they had. */
  private void showDerived(TableName source, List<QueuedRecord> records) {
    RowMaker maker =
        new RowMaker(
            Shaper.of(config.routes()),
            ClockHistory.unsaved(MachineClock.system()),
            new GatewayIdentity(config.gatewayId(), UUID::randomUUID, Set.of()),
            null);
    for (DerivedTable derived : config.derivedTables()) {
      if (derived.from().equals(source)) {
        report.heading("In the derived table " + derived.table() + ", with no other message:");
        DerivedPreview preview = DerivedPreview.of(derived, records, maker);
        preview.rows().forEach(row -> report.line("row", row));
        preview
            .deadLetters()
            .forEach(reason -> report.fail("a row becomes a dead letter: " + reason));
      }
    }
  }

  /** Shows each lookup and computed column once, since they are the same for all destinations. */
  private void showAddedColumns(TableName table, List<QueuedRecord> records) {
    Shaper shaper = Shaper.of(config.routes());
    for (QueuedRecord record : records) {
      List<Map.Entry<String, String>> steps = new ArrayList<>();
      try {
        shaper.shape(record, (step, text) -> steps.add(Map.entry(step, text)));
      } catch (UnfitException shownWithItsRow) {
        // The steps up to the failure are still worth showing.
      }
      if (!steps.isEmpty()) {
        report.heading("Row " + record.sequence() + " of " + table + ":");
        steps.forEach(step -> report.line(step.getKey(), step.getValue()));
      }
    }
  }

  private static String describeRefusal(boolean kept) {
    return kept ? "it becomes a dead letter: " : "it is refused: ";
  }

  private void describe(RouteTarget target) {
    Routing routing = target.routing();
    if (target instanceof RouteTarget.Conditional routes) {
      routes.branches().forEach(branch -> report.line("route", branch.route().id()));
      report.line("format", "read as " + routing.format().label() + ", by the first route");
      return;
    }
    report.line("route", routing.route().isEmpty() ? "none" : routing.route());
    if (target instanceof RouteTarget.Table table) {
      report.line("table", table.table() + ", read as " + routing.format().label());
    }
  }

  private void fit(CheckedDestination destination, TableName table, List<QueuedRecord> records)
      throws ConfigException {
    SchemaAnswer answer = schema(destination, table);
    RowMaker maker = destination.rowMaker();
    for (QueuedRecord record : records) {
      try {
        ShapedRecord draft = maker.shape(record);
        FittedRow fitted = maker.fit(draft, answer.schema(), Set.of(), answer.refused());
        if (fitted.row().json().length > destination.maxRowBytes()) {
          throw new UnfitException(
              "it is larger than the destination's " + destination.maxRowBytes() + " bytes");
        }
        report.line("row " + record.sequence(), new String(fitted.row().json(), UTF_8));
        TableSchema schema = answer.schema();
        if (schema != null && schema.isFixed()) {
          explain(maker, draft, fitted, schema, answer.refused());
        }
      } catch (UnfitException why) {
        report.fail("row " + record.sequence() + " becomes a dead letter: " + why.reason());
      }
    }
  }

  private void explain(
      RowMaker maker, ShapedRecord draft, FittedRow fitted, TableSchema schema, boolean judged) {
    Map<String, SampleField> before = byName(draft.row());
    Map<String, SampleField> after = byName(fitted.row());
    List<String> converted = new ArrayList<>();
    List<String> empty = new ArrayList<>();
    for (Column column : schema.columns()) {
      String name = column.name().toLowerCase(Locale.ROOT);
      SampleField was = before.get(name);
      SampleField is = after.get(name);
      if (is == null) {
        empty.add(column.name());
      } else if (was != null && (was.token() != is.token() || !was.text().equals(is.text()))) {
        converted.add(column.name() + " to " + column.type().ddl());
      }
    }
    empty.remove(schema.rescueColumn());
    try {
      maker.fit(draft, TableSchema.fixed(schema.columns(), null), Set.of(), false);
      String changes = list("; converted: ", converted) + list("; left NULL: ", empty);
      long dropped = fitted.droppedFields();
      report.ok("it fits" + changes + (dropped == 0 ? "" : "; unknown fields dropped: " + dropped));
    } catch (UnfitException why) {
      String note =
          judged ? "the destination will judge it" : "it fits only thanks to the rescue column";
      report.line("note", note + ": " + why.reason());
    }
  }

  private static String list(String label, List<String> names) {
    return names.isEmpty() ? "" : label + String.join(", ", names);
  }

  private static Map<String, SampleField> byName(Row row) {
    Map<String, SampleField> fields = new HashMap<>();
    SampleField.topLevel(row.json())
        .forEach(field -> fields.put(field.path().toLowerCase(Locale.ROOT), field));
    return fields;
  }

  private SchemaAnswer schema(CheckedDestination destination, TableName table)
      throws ConfigException {
    if (live || destination.isLocal()) {
      try {
        SchemaAnswer answer = destination.schema(table);
        if (destination.isLocal()) {
          report.line("schema", "the table gets columns as rows come");
        } else if (answer.schema() == null) {
          report.line("schema", "hidden, so the destination judges the rows");
        } else {
          report.line("schema", "as the destination shows it now");
        }
        return answer;
      } catch (DeliveryFailure failure) {
        report.fail("read the schema of " + table, failure);
        return SchemaAnswer.REFUSED;
      }
    }
    String why = "";
    try (StoreAccess store = new StoreAccess(cli)) {
      TableApi.SchemaRequest request =
          new TableApi.SchemaRequest(table.name(), destination.target().name());
      String kept =
          Files.isDirectory(config.queueDir())
              ? store.run(TableApi.KEPT_SCHEMA, request).schema()
              : null;
      if (kept != null) {
        report.line("schema", "as the gateway last saw it; --connect reads it anew");
        return SchemaAnswer.of(TableSchema.fromBytes(Base64.getDecoder().decode(kept)));
      }
    } catch (IOException e) {
      why = " (" + e.getMessage() + ")";
    }
    report.line(
        "schema", "no schema is known" + why + ", so rows are shown unfitted; --connect reads it");
    return SchemaAnswer.REFUSED;
  }
}
