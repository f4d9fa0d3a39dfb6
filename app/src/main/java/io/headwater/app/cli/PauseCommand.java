package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.Json;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "pause",
    description =
        "Stops forwarding until `resume`, even across a restart. Records are still taken.")
final class PauseCommand implements Callable<Integer> {
  @Mixin Invocation invocation;

  @Parameters(paramLabel = "DESTINATION", arity = "0..1", description = "Default: all.")
  @Nullable String destination;

  @Override
  public Integer call() throws ConfigException, IOException {
    return ask(invocation, "/api/pause", destination);
  }

  static int ask(Invocation invocation, String path, @Nullable String destination)
      throws ConfigException, IOException {
    JsonNode answer =
        new AdminClient(invocation.location())
            .post(path, Json.MAPPER.createObjectNode().put("destination", destination));
    invocation.out().println(Text.printable(answer.path("message").asText()));
    return 0;
  }
}
