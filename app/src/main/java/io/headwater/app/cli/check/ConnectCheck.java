package io.headwater.app.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.UnfitException;
import java.util.List;
import java.util.Set;

/** {@code check --connect} and {@code check --write}, for one destination. */
record ConnectCheck(CheckedDestination destination, CheckReport report) {

  void connect(List<TableName> tables) {
    DestinationConfig target = destination.target();
    report.heading("Destination " + target.name() + " (" + target.type().name() + "):");
    if (!destination.isLocal() && !signIn(tables)) {
      return;
    }
    if (tables.isEmpty()) {
      report.line("note", "the config names no table; give one with --table");
    }
    for (TableName table : tables) {
      String step = "read the schema of " + table;
      try {
        SchemaAnswer answer = destination.schema(table);
        report.ok(step + ": " + describe(answer));
        String advice = target.tableSql().recordIdAdvice(table, answer.schema());
        if (advice != null) {
          report.line("note", advice);
        }
        step = "open a stream to " + table;
        if (destination.isHeldByGateway()) {
          report.ok("the running gateway holds the database, and writes " + table + " itself");
        } else {
          destination.openAndClose(table);
          report.ok(step);
          showTransport(table);
        }
      } catch (DeliveryFailure failure) {
        report.fail(step, failure);
      }
    }
  }

  void write(TableName table, QueuedRecord record) {
    report.heading("One row for " + table + " in " + destination.target().name() + ":");
    String step = "read the schema";
    try {
      SchemaAnswer answer = destination.schema(table);
      report.ok(step + ": " + describe(answer));
      RowMaker maker = destination.rowMaker();
      Row row = maker.fit(maker.shape(record), answer.schema(), Set.of(), answer.refused()).row();
      if (!destination.isHeldByGateway()) {
        report.line("row", new String(row.json(), UTF_8));
      }
      step = "write the row";
      String rejection = destination.write(table, record, row);
      if (rejection == null) {
        report.ok("the row is acknowledged");
        showTransport(table);
        String note = destination.target().settings().noteAfterWrite();
        if (note != null) {
          report.line("note", note);
        }
      } else {
        report.fail(step + ": " + rejection);
      }
    } catch (UnfitException unfit) {
      report.fail("the row does not fit, and was not sent: " + unfit.reason());
    } catch (DeliveryFailure failure) {
      report.fail(step, failure);
    }
  }

  private void showTransport(TableName table) {
    TableTransport transport = destination.transport(table);
    if (transport != null) {
      report.line("way", transport.name() + ": " + transport.reason());
    }
  }

  private boolean signIn(List<TableName> tables) {
    try {
      destination.signIn(tables);
      report.ok("sign in");
      return true;
    } catch (DeliveryFailure failure) {
      report.fail("sign in", failure);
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
