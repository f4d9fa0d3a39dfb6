package io.headwater.app.backlog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.Json;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import io.headwater.storage.salvage.StoreInspector;
import io.headwater.storage.salvage.StoreReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** Reads a store without opening it, and words what was found. */
public final class Inspections {
  private Inspections() {}

  public static JsonNode verify(Path store, Answers answers) throws IOException {
    return toJson(StoreInspector.verify(store, progress(answers)));
  }

  public static JsonNode export(Path store, JsonNode request, Answers answers) throws IOException {
    Glob wanted = new Glob(request.path("table").asText("*"));
    StoreInspector.Sink sink =
        new StoreInspector.Sink() {
          @Override
          public void begin(UUID id, Map<String, byte[]> routes) throws IOException {
            answers.item(ExportFile.header(id, routes));
          }

          @Override
          public void accept(TableName table, QueuedRecord record) throws IOException {
            if (wanted.matches(table.name())) {
              answers.item(RecordJson.of(new TableRecord(table, record)));
            }
          }
        };
    return toJson(StoreInspector.readBacklog(store, sink));
  }

  static StoreReport.Listener progress(Answers answers) {
    return (done, total) -> answers.progress(Sizes.format(done) + " of " + Sizes.format(total));
  }

  static JsonNode toJson(StoreReport report) {
    ObjectNode json = Json.MAPPER.createObjectNode();
    json.put("healthy", report.isSound())
        .put("files", report.files())
        .put("values", report.values());
    json.put("damaged_values", report.damagedValues())
        .put("more_may_be_missing", report.moreMayBeMissing());
    ArrayNode tables = json.putArray("tables");
    for (StoreReport.Table table : report.tables()) {
      tables
          .addObject()
          .put("table", table.table().name())
          .put("readable", table.readable())
          .put("missing", table.missing());
    }
    ArrayNode problems = json.putArray("problems");
    report.problems().forEach(problems::add);
    if (report.moreMayBeMissing()) {
      problems.add("An unknown number of the newest records may be missing.");
    }
    return json;
  }
}
