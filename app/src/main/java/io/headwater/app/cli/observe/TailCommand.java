package io.headwater.app.cli.observe;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.CommandOutput;
import io.headwater.app.api.TailApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.json.Json;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "tail",
    description =
        "Shows records and dead letters as they arrive, up to 200 a second, until Ctrl-C.")
public final class TailCommand extends CliCommand implements Callable<Integer> {
  @Option(
      names = "--table",
      paramLabel = "GLOB",
      description = "Only tables that match; * is any text.")
  @Nullable String table;

  @Option(names = "--device", paramLabel = "GLOB", description = "Only devices that match.")
  @Nullable String device;

  @Option(
      names = "--source",
      paramLabel = "GLOB",
      description = "Only topics or paths that match; plant/+/# works too.")
  @Nullable String source;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "Stops after this many.")
  long limit = Long.MAX_VALUE;

  @Option(names = "--all", description = "Also shows messages that are refused or left out.")
  boolean all;

  @Option(names = "--json", description = "Prints a JSON object on each line.")
  boolean json;

  private long shown;
  private boolean hasBegun;

  @Override
  public Integer call() throws ConfigException, IOException {
    if (limit < 1) {
      throw usageError("--limit must be 1 or more");
    }
    try {
      admin().call(TailApi.COMMAND, new TailApi.Request(table, device, source, all), this::show);
    } catch (Finished enough) {
      // Hanging up is the only way to end a tail.
    }
    return 0;
  }

  private void show(String kind, JsonNode value) throws Finished {
    if (!hasBegun) {
      hasBegun = true;
      err().println("Waiting for records." + (all ? "" : " --all also shows what is not stored."));
    }
    if (kind.equals(TailApi.SKIPPED)) {
      err().println("(" + value + " more came but are not shown)");
    } else if (kind.equals(CommandOutput.ITEM)) {
      out().println(json ? Json.line(value) : Text.printable(describe(value)));
      shown++;
    }
    if (shown >= limit || out().checkError()) {
      throw new Finished();
    }
  }

  /** Ends the tail, when the limit is reached or the output is closed. */
  private static final class Finished extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private static String describe(JsonNode item) {
    String unlessText =
        item.path("payload_escaped").asText("base64:" + item.path("payload_base64").asText());
    String payload = item.path("payload").asText(unlessText);
    String cut =
        item.path("cut").asBoolean() ? "... (" + item.path("payload_bytes") + " bytes)" : "";
    String outcome = item.path("outcome").asText("dead letter").toUpperCase(Locale.ROOT);
    String why = item.has("reason") ? outcome + " (" + item.path("reason").asText() + ")  " : "";
    String time = Json.time(Instant.parse(item.path("received_at").asText()));
    String route = item.path("source").asText() + " -> " + item.path("table").asText("(no table)");
    return String.join("  ", time, item.path("device").asText(), route, why + payload + cut);
  }
}
