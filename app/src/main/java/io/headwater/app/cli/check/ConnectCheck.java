package io.headwater.app.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.UnfitException;
import java.util.List;
import java.util.Set;

/** {@code check --connect} and {@code check --write}, for one destination. */
final class ConnectCheck {
  private final CheckedDestination probe;
  private final CheckReport steps;

  ConnectCheck(CheckedDestination probe, CheckReport steps) {
    this.probe = probe;
    this.steps = steps;
  }

  void connect(List<TableName> tables) {
    steps.heading(
        "Destination " + probe.target().name() + " (" + probe.target().type().name() + "):");
    if (!probe.isLocal() && !signIn(tables)) {
      return;
    }
    if (tables.isEmpty()) {
      steps.line("note", "the config names no table; give one with --table");
    }
    for (TableName table : tables) {
      String step = "read the schema of " + table;
      try {
        SchemaAnswer answer = probe.schema(table);
        steps.ok(step + ": " + describe(answer));
        String advice = probe.target().tableSql().recordIdAdvice(table, answer.schema());
        if (advice != null) {
          steps.line("note", advice);
        }
        step = "open a stream to " + table;
        if (probe.isHeldByGateway()) {
          steps.ok("the running gateway holds the database, and writes " + table + " itself");
        } else {
          probe.openAndClose(table);
          steps.ok(step);
          showWay(table);
        }
      } catch (DeliveryFailure failure) {
        steps.fail(step, failure);
      }
    }
  }

  void write(TableName table, QueuedRecord record) {
    steps.heading("One row for " + table + " in " + probe.target().name() + ":");
    String step = "read the schema";
    try {
      SchemaAnswer answer = probe.schema(table);
      steps.ok(step + ": " + describe(answer));
      RowMaker maker = probe.rowMaker();
      Row row = maker.fit(maker.shape(record), answer.schema(), Set.of(), answer.refused()).row();
      if (!probe.isHeldByGateway()) {
        steps.line("row", new String(row.json(), UTF_8));
      }
      step = "write the row";
      String rejection = probe.write(table, record, row);
      if (rejection == null) {
        steps.ok("the row is acknowledged");
        showWay(table);
        String note = probe.target().settings().noteAfterWrite();
        if (note != null) {
          steps.line("note", note);
        }
      } else {
        steps.fail(step + ": " + rejection);
      }
    } catch (UnfitException unfit) {
      steps.fail("the row does not fit, and was not sent: " + unfit.reason());
    } catch (DeliveryFailure failure) {
      steps.fail(step, failure);
    }
  }

  private void showWay(TableName table) {
    TableTransport way = probe.way(table);
    if (way != null) {
      steps.line("way", way.name() + ": " + way.reason());
    }
  }

  private boolean signIn(List<TableName> tables) {
    try {
      probe.signIn(tables);
      steps.ok("sign in");
      return true;
    } catch (DeliveryFailure failure) {
      steps.fail("sign in", failure);
      return false;
    }
  }

  private static String describe(SchemaAnswer answer) {
    TableSchema schema = answer.schema();
    if (schema == null) {
      return "it is hidden, so rows go as they are; grant SELECT to have them fitted";
    }
    if (!schema.isFixed()) {
      return "the table gets columns as rows come";
    }
    return schema.columns().size()
        + " columns"
        + (schema.rescueColumn() == null ? "" : ", with the rescue column " + schema.rescueColumn())
        + (answer.refused() ? "; its tags are hidden" : "");
  }
}
