package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.Json;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
    name = "tail",
    description =
        "Shows records and dead letters as they arrive, up to 200 a second, until Ctrl-C.")
final class TailCommand implements Callable<Integer> {
  @Mixin Invocation invocation;

  @Option(
      names = "--table",
      paramLabel = "GLOB",
      description = "Only tables that match; * is any text.")
  @Nullable String table;

  @Option(names = "--device", paramLabel = "GLOB", description = "Only devices that match.")
  @Nullable String device;

  @Option(names = "--source", paramLabel = "GLOB", description = "Only topics or paths that match.")
  @Nullable String source;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "Stops after this many.")
  long limit = Long.MAX_VALUE;

  @Option(names = "--json", description = "Prints a JSON object on each line.")
  boolean json;

  private long shown;
  private boolean hasBegun;

  @Override
  public Integer call() throws ConfigException, IOException {
    if (limit < 1) {
      throw new ParameterException(invocation.command.commandLine(), "--limit must be 1 or more");
    }
    new AdminClient(invocation.location())
        .follow(
            "/api/tail",
            Json.MAPPER
                .createObjectNode()
                .put("table", table)
                .put("device", device)
                .put("source", source),
            this::show);
    return 0;
  }

  /** Returns whether to go on. */
  private boolean show(JsonNode line) {
    if (!hasBegun) {
      hasBegun = true;
      invocation
          .err()
          .println("Waiting for records. Refused messages show in `headwater devices`.");
      if (source != null && (source.contains("#") || source.contains("+"))) {
        invocation.err().println("In --source, # and + stand for themselves; the wildcard is *.");
      }
    }
    if (line.has("skipped")) {
      invocation.err().println("(" + line.path("skipped") + " more were stored but not shown)");
    } else if (line.has("item")) {
      JsonNode item = line.get("item");
      invocation.out().println(json ? JsonOutput.line(item) : Text.printable(describe(item)));
      shown++;
    }
    return shown < limit && !invocation.out().checkError();
  }

  private static String describe(JsonNode item) {
    String payload =
        item.has("payload")
            ? item.path("payload").asText()
            : "base64:" + item.path("payload_base64").asText();
    return String.join(
        "  ",
        Instant.parse(item.path("received_at").asText()).truncatedTo(ChronoUnit.SECONDS).toString(),
        item.path("device").asText(),
        item.path("source").asText() + " -> " + item.path("table").asText("(no table)"),
        (item.has("reason") ? "DEAD LETTER (" + item.path("reason").asText() + ")  " : "")
            + payload
            + (item.path("cut").asBoolean()
                ? "... (" + item.path("payload_bytes") + " bytes)"
                : ""));
  }
}
