package io.headwater.app.backlog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.Json;
import io.headwater.core.backlog.BacklogOperations;
import io.headwater.core.backlog.DeadLetterFilter;
import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.shape.Shaper;
import io.headwater.core.text.Glob;
import io.headwater.storage.RocksQueue;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs operations on an open store, whether the gateway or the CLI has opened it. */
public final class StoreOperator {
  private static final Logger LOG = LoggerFactory.getLogger(StoreOperator.class);

  private final RocksQueue queue;
  private final DeadLetterOperations letters;
  private final BacklogOperations backlog;
  private final Shaper shaper;

  public StoreOperator(
      RocksQueue queue, DeadLetterOperations letters, BacklogOperations backlog, Shaper shaper) {
    this.queue = queue;
    this.letters = letters;
    this.backlog = backlog;
    this.shaper = shaper;
  }

  /** Blocks until the operation ends. An exception's message is one line for the operator. */
  public JsonNode run(Operation operation, JsonNode request, Answers answers) throws IOException {
    try {
      return switch (operation) {
        case LIST_LETTERS -> listLetters(request, answers);
        case COUNT_LETTERS -> countLetters(request);
        case REPLAY_LETTERS -> replay(request, answers);
        case PURGE_LETTERS -> purge(request, answers);
        case LIST_BACKLOG -> listBacklog(request, answers);
        case EXPORT -> export(request, answers);
        case IMPORT -> importAll(request);
        case MOVE -> move(request, answers);
        case CLEAR -> clear(request);
        case SAMPLE -> count(new Sampler(request, answers).run(queue, backlog, letters));
        case KEPT_SCHEMA -> TableCalls.keptSchema(queue, request);
        case WRITE_ROW -> TableCalls.write(queue, backlog, letters, request);
        case VERIFY -> Inspections.toJson(queue.verify(Inspections.progress(answers)));
      };
    } catch (Refusal | IllegalArgumentException | DateTimeParseException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private JsonNode listLetters(JsonNode request, Answers answers) throws IOException {
    boolean whole = request.path("payloads").asBoolean();
    long limit = request.path("limit").asLong(Long.MAX_VALUE);
    return count(
        letters.list(
            filter(request),
            limit,
            filed -> answers.item(whole ? RecordJson.of(filed) : RecordJson.summary(filed))));
  }

  private JsonNode countLetters(JsonNode request) throws IOException {
    AtomicLong last = new AtomicLong();
    return count(letters.list(filter(request), Long.MAX_VALUE, filed -> last.set(filed.number())))
        .put("through", last.get());
  }

  private JsonNode replay(JsonNode request, Answers answers) throws IOException, Refusal {
    DeadLetterOperations.Replayed result =
        letters.replay(filter(request), DeadLetterOperations.ReplayCheck.ANY, answers::progress);
    return count(result.replayed())
        .put("left", result.left())
        .put("first_reason", result.firstReason());
  }

  private JsonNode purge(JsonNode request, Answers answers) throws IOException, Refusal {
    long purged =
        letters.purge(filter(request), request.required("through").asLong(), answers::progress);
    LOG.warn("An operator purged dead letters: count={}", purged);
    return count(purged);
  }

  private JsonNode listBacklog(JsonNode request, Answers answers) throws IOException {
    long queued = 0;
    for (TableProgress table : tables(request)) {
      answers.item(
          count(table.counts().queued())
              .put("table", String.valueOf(table.table()))
              .put("through", table.lastSequence()));
      queued += table.counts().queued();
    }
    return count(queued).put("store_id", queue.id().toString());
  }

  private JsonNode export(JsonNode request, Answers answers) throws IOException, Refusal {
    answers.item(ExportFile.header(queue.id(), queue.state(Shaper.NAMESPACE)));
    for (TableProgress table : tables(request)) {
      backlog.export(
          Objects.requireNonNull(table.table()), record -> answers.item(RecordJson.of(record)));
    }
    return Json.MAPPER.createObjectNode();
  }

  private JsonNode importAll(JsonNode request) throws IOException, Refusal {
    shaper.adopt(ExportFile.routes(request));
    List<TableRecord> records = new ArrayList<>();
    request.path("records").forEach(record -> records.add(RecordJson.parse(record)));
    try {
      backlog(request).importAll(records);
      return count(records.size());
    } catch (Refusal why) {
      if (!why.kind().isRetriable()) {
        throw why;
      }
      return count(0).put("try_again", why.reason());
    }
  }

  private JsonNode move(JsonNode request, Answers answers) throws IOException, Refusal {
    TableName from = new TableName(request.required("from").asText());
    TableName to = new TableName(request.required("to").asText());
    if (from.equals(to)) {
      throw new IOException("the two tables are the same");
    }
    long moved = backlog.move(from, to, answers::progress);
    LOG.info("An operator moved a backlog: from={} to={} count={}", from, to, moved);
    return count(moved);
  }

  private JsonNode clear(JsonNode request) throws IOException, Refusal {
    long cleared = 0;
    for (Map.Entry<String, JsonNode> table : request.required("through").properties()) {
      cleared += backlog(request).clear(new TableName(table.getKey()), table.getValue().asLong());
    }
    LOG.warn("An operator cleared queued records: count={}", cleared);
    return count(cleared);
  }

  private BacklogOperations backlog(JsonNode request) {
    return request.hasNonNull("destination")
        ? backlog.of(request.path("destination").asText())
        : backlog;
  }

  private List<TableProgress> tables(JsonNode request) {
    Glob wanted = new Glob(request.path("table").asText("*"));
    return backlog(request).tables().stream()
        .filter(table -> wanted.matches(String.valueOf(table.table())))
        .toList();
  }

  private static DeadLetterFilter filter(JsonNode request) {
    return new DeadLetterFilter(
        field(request, "id", Function.identity()),
        field(request, "table", Glob::new),
        field(request, "source", Glob::new),
        field(request, "device", Glob::new),
        field(request, "reason", Function.identity()),
        field(request, "since", Instant::parse),
        field(request, "until", Instant::parse));
  }

  private static <T> @Nullable T field(JsonNode request, String name, Function<String, T> parser) {
    // Its text would be empty, and an empty reason matches every letter.
    if (request.path(name).isContainerNode()) {
      throw new IllegalArgumentException(name + " must be a string");
    }
    return request.hasNonNull(name) ? parser.apply(request.path(name).asText()) : null;
  }

  private static ObjectNode count(long records) {
    return Json.MAPPER.createObjectNode().put("count", records);
  }
}
