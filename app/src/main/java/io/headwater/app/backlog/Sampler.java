package io.headwater.app.backlog;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.backlog.BacklogOperations;
import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Picks some queued records and dead letters, a few of each source, and leaves them in place. */
final class Sampler {
  private static final int MAX_PER_SOURCE = 50;
  private static final int MAX_SAMPLES = 10_000;
  private static final long MAX_BYTES = 8 * Sizes.MB;
  private static final int MAX_LOOKED_AT = 100_000;
  private static final int PAGE_RECORDS = 1000;

  private final Glob tables;
  private final Glob sources;
  private final int limit;
  private final Answers answers;
  private final Map<String, Integer> bySource = new HashMap<>();
  private int samples;
  private long bytes;

  Sampler(JsonNode request, Answers answers) {
    this.tables = new Glob(request.path("table").asText("*"));
    this.sources = new Glob(request.path("source").asText("*"));
    this.limit = Math.min(request.path("limit").asInt(MAX_SAMPLES), MAX_SAMPLES);
    this.answers = answers;
  }

  /** Returns how many it handed over. */
  int run(RecordQueue queue, BacklogOperations backlog, DeadLetterOperations letters)
      throws IOException {
    letters.list(
        letter ->
            tables.matches(Objects.toString(letter.table(), ""))
                && sources.matches(letter.envelope().source()),
        MAX_LOOKED_AT,
        filed -> {
          if (takes(filed.letter().envelope(), filed.letter().payload())) {
            answers.item(RecordJson.of(filed));
          }
        });
    for (TableProgress progress : backlog.tables()) {
      TableName table = progress.table();
      if (table != null && tables.matches(table.name())) {
        sampleTable(queue, table, progress.cursor());
      }
    }
    return samples;
  }

  private void sampleTable(RecordQueue queue, TableName table, long cursor) throws IOException {
    long next = cursor;
    while (next - cursor < MAX_LOOKED_AT && samples < limit) {
      List<QueuedRecord> page = queue.read(table, next, PAGE_RECORDS, Sizes.MB);
      if (page.isEmpty()) {
        return;
      }
      for (QueuedRecord record : page) {
        next = record.sequence() + 1;
        if (sources.matches(record.envelope().source())
            && takes(record.envelope(), record.payload())) {
          answers.item(RecordJson.of(new TableRecord(table, record)));
        }
      }
    }
  }

  private boolean takes(Envelope envelope, byte[] payload) {
    long size = payload.length + envelope.bytes();
    if (samples >= limit
        || bytes + size > MAX_BYTES
        || bySource.getOrDefault(envelope.source(), 0) >= MAX_PER_SOURCE) {
      return false;
    }
    bySource.merge(envelope.source(), 1, Integer::sum);
    samples++;
    bytes += size;
    return true;
  }
}
