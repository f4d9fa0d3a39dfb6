package io.headwater.app.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.AdminCommand.NoArguments;
import io.headwater.app.admin.CommandOutput;
import io.headwater.app.admin.Json;
import io.headwater.app.api.StoreContext.Count;
import io.headwater.app.backlog.ExportFile;
import io.headwater.app.backlog.RecordJson;
import io.headwater.core.backlog.BacklogOperations;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.shape.Shaper;
import io.headwater.core.text.Glob;
import io.headwater.storage.RocksQueue;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The commands on the backlog. */
public final class QueueCommands {
  public static final AdminCommand<StoreContext, Tables, BacklogSize> LIST =
      StoreContext.command("queue/list", Tables.class, BacklogSize.class, QueueCommands::list);

  /** Answers with an {@link Inspection} when it reads a stopped store, and else with nothing. */
  public static final AdminCommand<StoreContext, Tables, JsonNode> EXPORT =
      StoreContext.command("queue/export", Tables.class, JsonNode.class, QueueCommands::export);

  public static final AdminCommand<StoreContext, Import, Imported> IMPORT =
      StoreContext.command("queue/import", Import.class, Imported.class, QueueCommands::importPart);
  public static final AdminCommand<StoreContext, Move, Count> MOVE =
      StoreContext.command("queue/move", Move.class, Count.class, QueueCommands::move);
  public static final AdminCommand<StoreContext, Clear, Count> CLEAR =
      StoreContext.command("queue/clear", Clear.class, Count.class, QueueCommands::clear);
  public static final AdminCommand<StoreContext, NoArguments, Inspection> VERIFY =
      StoreContext.command(
          "queue/verify",
          NoArguments.class,
          Inspection.class,
          (store, none, output) ->
              Inspection.of(store.core().queue().verify(Inspection.progressTo(output))));

  private static final Logger LOG = LoggerFactory.getLogger(QueueCommands.class);

  /** The tables that match a glob, for one destination or for all. */
  public record Tables(@Nullable String table, @Nullable String destination) {}

  /** An item of {@link #LIST}: a table's queued records, and the sequence of its newest. */
  public record TableBacklog(long count, String table, long through) {}

  /** The queued records of all the listed tables. */
  public record BacklogSize(long count, String storeId) {}

  /** A part of an {@link ExportFile}: some of its records, or the routes of its header. */
  public record Import(
      @Nullable List<JsonNode> records, @Nullable JsonNode routes, @Nullable String destination) {}

  /** With {@code tryAgain}, the queue has taken nothing, for a reason that may pass. */
  public record Imported(
      long count, @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String tryAgain) {}

  /** Two tables. */
  public record Move(String from, String to) {}

  /** The sequence up to which each table's records are discarded. */
  public record Clear(Map<String, Long> through, @Nullable String destination) {}

  private QueueCommands() {}

  private static BacklogSize list(StoreContext store, Tables request, CommandOutput output)
      throws IOException {
    long queued = 0;
    for (TableProgress table : matching(store, request)) {
      long count = table.counts().queued();
      output.item(new TableBacklog(count, String.valueOf(table.table()), table.lastSequence()));
      queued += count;
    }
    return new BacklogSize(queued, store.core().queue().id().toString());
  }

  private static JsonNode export(StoreContext store, Tables request, CommandOutput output)
      throws IOException, Refusal {
    RocksQueue queue = store.core().queue();
    output.item(ExportFile.header(queue.id(), queue.state(Shaper.NAMESPACE)));
    for (TableProgress table : matching(store, request)) {
      store
          .backlog(null)
          .export(Objects.requireNonNull(table.table()), one -> output.item(RecordJson.of(one)));
    }
    return Json.MAPPER.createObjectNode();
  }

  private static Imported importPart(StoreContext store, Import request, CommandOutput output)
      throws IOException, Refusal {
    JsonNode routes = request.routes();
    store.core().shaper().adopt(routes == null ? Map.of() : ExportFile.routes(routes));
    List<TableRecord> records =
        Stream.ofNullable(request.records()).flatMap(List::stream).map(RecordJson::parse).toList();
    try {
      store.backlog(request.destination()).importAll(records);
      return new Imported(records.size(), null);
    } catch (Refusal why) {
      if (!why.kind().isRetriable()) {
        throw why;
      }
      return new Imported(0, why.reason());
    }
  }

  private static Count move(StoreContext store, Move request, CommandOutput output)
      throws IOException, Refusal {
    TableName from = new TableName(request.from());
    TableName to = new TableName(request.to());
    if (from.equals(to)) {
      throw new IOException("the two tables are the same");
    }
    long moved = store.backlog(null).move(from, to, output::progress);
    LOG.info("An operator moved a backlog: from={} to={} count={}", from, to, moved);
    store.retryDeliveries().run();
    return new Count(moved);
  }

  private static Count clear(StoreContext store, Clear request, CommandOutput output)
      throws IOException, Refusal {
    BacklogOperations backlog = store.backlog(request.destination());
    long cleared = 0;
    for (Map.Entry<String, Long> table : request.through().entrySet()) {
      cleared +=
          backlog.clear(
              new TableName(table.getKey()), Objects.requireNonNullElse(table.getValue(), 0L));
    }
    LOG.warn("An operator cleared queued records: count={}", cleared);
    store.retryDeliveries().run();
    return new Count(cleared);
  }

  private static List<TableProgress> matching(StoreContext store, Tables request) {
    Glob wanted = new Glob(Objects.requireNonNullElse(request.table(), "*"));
    return store.backlog(request.destination()).tables().stream()
        .filter(table -> wanted.matches(String.valueOf(table.table())))
        .toList();
  }
}
