package io.headwater.app.api;

import io.headwater.app.admin.CommandOutput;
import io.headwater.app.json.ExportFile;
import io.headwater.app.json.RecordJson;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import io.headwater.storage.salvage.StoreInspector;
import io.headwater.storage.salvage.StoreReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What a reading of all the store's files found. Reading them changes nothing. */
public record StoreInspection(
    boolean healthy,
    int files,
    long values,
    long damagedValues,
    boolean moreMayBeMissing,
    List<Table> tables,
    List<String> problems) {
  /** A table's undelivered records. */
  record Table(String table, long readable, long missing) {}

  /** Checks the store of a stopped gateway without opening it. */
  public static StoreInspection verify(Path store, CommandOutput output) throws IOException {
    return of(StoreInspector.verify(store, progressTo(output)));
  }

  /** Exports from the store of a stopped gateway without opening it. */
  public static StoreInspection export(Path store, Glob wanted, CommandOutput output)
      throws IOException {
    StoreInspector.Sink sink =
        new StoreInspector.Sink() {
          @Override
          public void begin(UUID id, boolean isFormat3, Map<String, byte[]> routes)
              throws IOException {
            output.item(ExportFile.header(id, isFormat3, routes));
          }

          @Override
          public void accept(TableName table, QueuedRecord record) throws IOException {
            if (wanted.matches(table.name())) {
              output.item(RecordJson.of(new TableRecord(table, record)));
            }
          }
        };
    return of(StoreInspector.readBacklog(store, sink));
  }

  static StoreReport.ProgressListener progressTo(CommandOutput output) {
    return (done, total) -> output.progress(Sizes.format(done) + " of " + Sizes.format(total));
  }

  static StoreInspection of(StoreReport report) {
    List<String> problems = new ArrayList<>(report.problems());
    if (report.moreMayBeMissing()) {
      problems.add("An unknown number of the newest records may be missing.");
    }
    return new StoreInspection(
        report.isSound(),
        report.files(),
        report.values(),
        report.damagedValues(),
        report.moreMayBeMissing(),
        report.tables().stream()
            .map(one -> new Table(one.table().name(), one.readable(), one.missing()))
            .toList(),
        problems);
  }
}
