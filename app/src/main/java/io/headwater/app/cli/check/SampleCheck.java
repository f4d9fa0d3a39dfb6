package io.headwater.app.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.api.TableApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.StoreAccess;
import io.headwater.app.config.Config;
import io.headwater.app.suggest.SampleField;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.FittedRow;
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

/** {@code check --sample}: what one message would become. It sends and queues nothing. */
final class SampleCheck {
  private final CliCommand invocation;
  private final Config config;
  private final CheckReport steps;
  private final boolean live;

  /** With {@code live}, rows are fitted to the destination's schema and not to the kept one. */
  SampleCheck(CliCommand invocation, Config config, CheckReport steps, boolean live) {
    this.invocation = invocation;
    this.config = config;
    this.steps = steps;
    this.live = live;
  }

  void run(Protocol protocol, Message message, List<CheckedDestination> probes)
      throws ConfigException {
    steps.heading("A message to " + Text.quote(message.source()) + " over " + protocol + ":");
    Router router =
        new Router(
            config.routes(), config.unroutedTable(), config.defaultDestinations(), name -> name);
    describe(router.route(message.source(), message.namedTable(), message.declaredFormat()));
    MessagePreview.Outcome outcome;
    try {
      outcome =
          new MessagePreview(router, config.limits()).of(new Sender(protocol, "check"), message);
    } catch (Refusal why) {
      steps.fail(
          fate(why.kind() == Refusal.Kind.UNDECODABLE && protocol.keepsUndecodable())
              + why.reason());
      return;
    }
    if (outcome.target() instanceof RouteTarget.None none) {
      steps.fail(fate(protocol.keepsUnrouted()) + none.reason());
    } else if (!(outcome.target() instanceof RouteTarget.Table table)) {
      steps.fail("it is ignored: acknowledged, counted and not stored");
    } else if (outcome.records().isEmpty()) {
      steps.fail(
          "it is acknowledged and makes no row: "
              + (outcome.filtered() > 0
                  ? "the route's filter takes it out"
                  : "it holds no record"));
    } else {
      if (outcome.filtered() > 0) {
        steps.line("filter", "takes out " + outcome.filtered() + " of its records");
      }
      List<String> named = table.routing().destinations();
      List<CheckedDestination> chosen =
          probes.stream().filter(probe -> table.routing().isFor(probe.target().name())).toList();
      if (chosen.isEmpty()) {
        steps.fail("its route sends it only to " + String.join(", ", named));
      }
      for (CheckedDestination probe : chosen) {
        fit(probe, table.table(), outcome.records());
      }
    }
  }

  private static String fate(boolean kept) {
    return kept ? "it becomes a dead letter: " : "it is refused: ";
  }

  private void describe(RouteTarget target) {
    Routing routing = target.routing();
    steps.line("route", routing.route().isEmpty() ? "none" : routing.route());
    if (target instanceof RouteTarget.Table table) {
      steps.line("table", table.table() + ", read as " + routing.format().label());
    }
  }

  private void fit(CheckedDestination probe, TableName table, List<QueuedRecord> records)
      throws ConfigException {
    steps.heading("In " + probe.target().name() + ":");
    SchemaAnswer answer = schema(probe, table);
    RowMaker maker = probe.rowMaker();
    for (QueuedRecord record : records) {
      try {
        ShapedRecord draft = maker.shape(record);
        FittedRow fitted = maker.fit(draft, answer.schema(), Set.of(), answer.refused());
        if (fitted.row().json().length > probe.maxRowBytes()) {
          throw new UnfitException(
              "it is larger than the destination's " + probe.maxRowBytes() + " bytes");
        }
        steps.line("row " + record.sequence(), new String(fitted.row().json(), UTF_8));
        TableSchema schema = answer.schema();
        if (schema != null && schema.isFixed()) {
          explain(maker, draft, fitted, schema, answer.refused());
        }
      } catch (UnfitException why) {
        steps.fail("row " + record.sequence() + " becomes a dead letter: " + why.reason());
      }
    }
  }

  private void explain(
      RowMaker maker, ShapedRecord draft, FittedRow fitted, TableSchema schema, boolean judged) {
    Map<String, SampleField> before = byName(draft.shaped().row());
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
      steps.ok(
          "it fits"
              + list("; converted: ", converted)
              + list("; left NULL: ", empty)
              + (fitted.droppedFields() == 0
                  ? ""
                  : "; unknown fields dropped: " + fitted.droppedFields()));
    } catch (UnfitException why) {
      steps.line(
          "note",
          (judged
                  ? "the destination will judge it: "
                  : "it fits only thanks to the rescue column: ")
              + why.reason());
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

  private SchemaAnswer schema(CheckedDestination probe, TableName table) throws ConfigException {
    if (live || probe.isLocal()) {
      try {
        SchemaAnswer answer = probe.schema(table);
        steps.line(
            "schema",
            probe.isLocal()
                ? "the table gets columns as rows come"
                : answer.schema() == null
                    ? "hidden, so the destination judges the rows"
                    : "as the destination shows it now");
        return answer;
      } catch (DeliveryFailure failure) {
        steps.fail("read the schema of " + table, failure);
        return SchemaAnswer.REFUSED;
      }
    }
    String why = "";
    try (StoreAccess store = new StoreAccess(invocation)) {
      TableApi.SchemaRequest request =
          new TableApi.SchemaRequest(table.name(), probe.target().name());
      String kept =
          Files.isDirectory(config.queueDir())
              ? store.run(TableApi.KEPT_SCHEMA, request).schema()
              : null;
      if (kept != null) {
        steps.line("schema", "as the gateway last saw it; --connect reads it anew");
        return SchemaAnswer.of(TableSchema.fromBytes(Base64.getDecoder().decode(kept)));
      }
    } catch (IOException e) {
      why = " (" + e.getMessage() + ")";
    }
    steps.line(
        "schema", "no schema is known" + why + ", so rows are shown unfitted; --connect reads it");
    return SchemaAnswer.REFUSED;
  }
}
