package io.headwater.app.backlog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.Json;
import io.headwater.core.backlog.BacklogOperations;
import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The operations on one table of one destination, for {@code check}. */
final class TableCalls {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private static final int WRITE_TIMEOUT_SECONDS = 60;

  private TableCalls() {}

  /** Answers with {@code schema}, in base64, if one is kept. */
  static JsonNode keptSchema(RecordQueue queue, JsonNode request) throws IOException {
    byte[] kept =
        queue
            .state(SchemaCache.namespaceOf(request.required("destination").asText()))
            .get(request.required("table").asText());
    return Json.MAPPER
        .createObjectNode()
        .put("schema", kept == null ? null : Base64.getEncoder().encodeToString(kept));
  }

  /**
   * Queues a record for one destination, and waits. Answers with {@code failure} if not delivered.
   */
  static JsonNode write(
      RecordQueue queue, BacklogOperations backlog, DeadLetterOperations letters, JsonNode request)
      throws IOException, Refusal {
    String destination = request.required("destination").asText();
    TableRecord parsed = RecordJson.parse(request.required("record"));
    TableName table = parsed.table();
    QueuedRecord record = parsed.record();
    backlog.of(destination).importAll(List.of(parsed));
    long last = queue.progress(destination, table).lastSequence();
    long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(WRITE_TIMEOUT_SECONDS);
    ObjectNode result = Json.MAPPER.createObjectNode();
    while (queue.progress(destination, table).cursor() <= last) {
      if (deadlineNanos - System.nanoTime() < 0 || Thread.currentThread().isInterrupted()) {
        return result.put(
            "failure",
            "it is queued, and was not delivered within "
                + WRITE_TIMEOUT_SECONDS
                + " s; `status` says why");
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
    letters.list(
        letter -> letter.id().equals(record.id()),
        1,
        filed -> result.put("failure", "it became a dead letter: " + filed.letter().reason()));
    return result;
  }
}
