package io.headwater.app.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.ConfigSummary;
import io.headwater.app.cli.context.DestinationTypeNames;
import io.headwater.app.config.Adapters;
import io.headwater.core.destination.type.DestinationType;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description =
        "Writes a commented config file: the one that --config names, else headwater.yaml.")
public final class InitCommand extends CliCommand implements Callable<Integer> {
  @Option(
      names = "--destination",
      paramLabel = "TYPE",
      defaultValue = Adapters.DEFAULT_DESTINATION,
      description = "${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.",
      completionCandidates = DestinationTypeNames.class,
      converter = DestinationTypeNames.class)
  DestinationType destination;

  @Option(
      names = "--ask",
      description = "Asks for the destination's settings, and keeps its secret in a private file.")
  boolean ask;

  @Option(
      names = "--replace",
      description = "Replaces the destinations of an existing config, and keeps the rest of it.")
  boolean replace;

  @Override
  public Integer call() throws IOException {
    Path file = Objects.requireNonNullElse(configFile(), Path.of("headwater.yaml"));
    boolean exists = Files.exists(file);
    if (exists && !replace) {
      throw new IOException(
          file + " exists and was left as it is; name a new file with --config, or give --replace");
    }
    ConfigDraft draft =
        new ConfigDraft(file, exists ? Files.readString(file) : template(InitCommand.class));
    String entry = template(destination.getClass());
    draft.setDestinations(ask ? new InitQuestions(err(), draft).fill(entry) : entry);
    Path backup = draft.save(ask);
    PrintWriter out = out();
    out.println("Wrote " + file + (backup == null ? "." : ". The old one is " + backup + "."));
    out.println("To let devices on the network in, over TLS:");
    out.println("  " + ConfigSummary.command("tls init", file));
    out.println(ask ? "Next:" : destination.adviceAfterInit());
    out.println("  " + ConfigSummary.command(ask ? "check --connect" : "check", file));
    out.println(exists ? "Then restart the gateway." : "  " + ConfigSummary.command("run", file));
    return 0;
  }

  /** Reads the {@code init.yaml} that lies beside a class. */
  private static String template(Class<?> owner) throws IOException {
    try (InputStream in = owner.getResourceAsStream("init.yaml")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8);
    }
  }
}
