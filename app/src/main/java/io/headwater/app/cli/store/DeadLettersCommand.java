package io.headwater.app.cli.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.api.DeadLetterApi;
import io.headwater.app.api.DeadLetterApi.Filter;
import io.headwater.app.api.DeadLetterApi.ListRequest;
import io.headwater.app.api.DeadLetterApi.Matches;
import io.headwater.app.api.DeadLetterApi.PurgeRequest;
import io.headwater.app.api.DeadLetterApi.Replayed;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.Confirmation;
import io.headwater.app.cli.context.StoreAccess;
import io.headwater.app.cli.context.TextTable;
import io.headwater.app.json.Json;
import io.headwater.app.json.RecordJson;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "dead-letters",
    description =
        "Shows, replays, exports, imports or purges the messages that could not be delivered.")
public final class DeadLettersCommand extends CliCommand {
  private static final List<String> COLUMNS =
      List.of("id", "received_at", "table", "source", "device", "reason");
  private static final String ALL = "Takes every one. Without it, a filter is needed.";

  @Command(name = "list", description = "Lists dead letters, oldest first.")
  void list(
      @Mixin DeadLetterOptions filter,
      @Option(
              names = "--limit",
              paramLabel = "N",
              description = "At most this many. Default: 100, or all with --json.")
          @Nullable Long limit,
      @Option(names = "--json", description = "Prints an array, with the payloads.") boolean json)
      throws ConfigException, IOException {
    PrintWriter out = out();
    long most = Objects.requireNonNullElse(limit, json ? Long.MAX_VALUE : 100);
    ListRequest request = new ListRequest(filter.toRequest(), most, json);
    try (StoreAccess store = new StoreAccess(this)) {
      if (json) {
        AtomicLong printed = new AtomicLong();
        store.run(
            DeadLetterApi.LIST,
            request,
            one -> out.print((printed.getAndIncrement() == 0 ? "[\n" : ",\n") + Json.line(one)));
        out.println(printed.get() == 0 ? "[]" : "\n]");
        return;
      }
      List<JsonNode> deadLetters = new ArrayList<>();
      store.run(DeadLetterApi.LIST, request, one -> deadLetters.add(withPresentReason(one)));
      if (!deadLetters.isEmpty()) {
        TextTable.printFields(out, COLUMNS, deadLetters);
      }
      long count = store.run(DeadLetterApi.COUNT, filter.toRequest()).count();
      String part = count > deadLetters.size() ? "The first " + deadLetters.size() + " of " : "";
      out.println(part + count + " dead letters.");
    }
  }

  private static JsonNode withPresentReason(JsonNode letter) {
    JsonNode now = letter.get(DeadLetterApi.REASON_NOW);
    String first = letter.path("reason").asText();
    return now == null
        ? letter
        : ((ObjectNode) letter).put("reason", now.asText() + " (at first: " + first + ")");
  }

  @Command(name = "show", description = "Shows one dead letter whole.")
  void show(
      @Parameters(paramLabel = "ID", description = "Its id, from the list.") String id,
      @Option(names = "--json", description = "Prints it as a JSON object.") boolean json,
      @Option(names = "--payload", description = "Prints its original bytes alone.")
          boolean payload)
      throws ConfigException, IOException {
    List<JsonNode> found = new ArrayList<>();
    try (StoreAccess store = new StoreAccess(this)) {
      Filter byId = new Filter(id, null, null, null, null, null, null);
      store.run(DeadLetterApi.LIST, new ListRequest(byId, 1L, true), found::add);
    }
    if (found.isEmpty()) {
      throw new IOException(
          "no dead letter has the id " + Text.quote(id) + "; `dead-letters list` shows the ids");
    }
    if (payload) {
      System.out.writeBytes(RecordJson.bytes(found.get(0), "payload"));
    } else if (json) {
      out().println(Json.pretty(found.get(0)));
    } else {
      for (Map.Entry<String, JsonNode> field : found.get(0).properties()) {
        JsonNode value = field.getValue();
        String text = value.isArray() ? value.toString() : value.asText("");
        out().printf("%-17s %s%n", field.getKey(), Text.printable(text));
      }
    }
  }

  @Command(
      name = "replay",
      description =
          "Sends dead letters through today's routes, back into the queue. They keep their ids.")
  void replay(
      @Mixin DeadLetterOptions filter, @Option(names = "--all", description = ALL) boolean all)
      throws ConfigException, IOException {
    requireFilterOrAll(filter, all);
    try (StoreAccess store = new StoreAccess(this)) {
      Replayed result = store.run(DeadLetterApi.REPLAY, filter.toRequest());
      out().println("Replayed " + result.count() + " dead letters.");
      if (result.left() > 0) {
        String first = Text.printable(String.valueOf(result.firstReason()));
        out().println(result.left() + " still cannot be queued, and stay. The first: " + first);
      }
    }
  }

  @Command(name = "export", description = "Writes dead letters whole, as JSON Lines. They stay.")
  void export(
      @Mixin DeadLetterOptions filter,
      @Parameters(
              paramLabel = "FILE",
              arity = "0..1",
              description = "A new file. Default: standard output.")
          @Nullable Path path)
      throws ConfigException, IOException {
    try (StoreAccess store = new StoreAccess(this);
        JsonLinesOutput file = new JsonLinesOutput(path)) {
      ListRequest request = new ListRequest(filter.toRequest(), null, true);
      long exported = store.run(DeadLetterApi.LIST, request, file::write).count();
      file.finish();
      err().println("Exported " + exported + " dead letters.");
    }
  }

  @Command(
      name = "import",
      description = "Takes the dead letters of an export. They keep their ids.")
  void importFile(
      @Parameters(paramLabel = "FILE") Path path,
      @Option(
              names = "--skip",
              paramLabel = "N",
              description = "Leaves out the first N, to go on after an interruption.")
          long skip,
      @Option(
              names = "--destination",
              paramLabel = "NAME",
              description = "For this destination. Default: the one that each names.")
          @Nullable String destination)
      throws ConfigException, IOException {
    try (StoreAccess store = new StoreAccess(this)) {
      long imported = new Importer(store, err(), skip).deadLetters(path, destination);
      String note = "`dead-letters replay --all` tries them with this gateway's routes.";
      out().println("Imported " + imported + " dead letters. " + note);
    }
  }

  @Command(
      name = "purge",
      description = "Discards dead letters, and counts them as discarded. It asks first.")
  void purge(
      @Mixin DeadLetterOptions filter,
      @Option(names = "--all", description = ALL) boolean all,
      @Mixin Confirmation confirmation)
      throws ConfigException, IOException {
    requireFilterOrAll(filter, all);
    try (StoreAccess store = new StoreAccess(this)) {
      Matches matching = store.run(DeadLetterApi.COUNT, filter.toRequest());
      if (matching.count() > 0) {
        confirmation.requireToDiscard(err(), "Discard " + matching.count() + " dead letters?");
      }
      // Dead letters that arrive while the question is open are spared.
      PurgeRequest request = new PurgeRequest(filter.toRequest(), matching.through());
      out().println("Purged " + store.run(DeadLetterApi.PURGE, request).count() + " dead letters.");
    }
  }

  private void requireFilterOrAll(DeadLetterOptions filter, boolean all) {
    if (!all && filter.isEmpty()) {
      throw usageError("Give --all, or a filter such as --table.");
    }
  }
}
