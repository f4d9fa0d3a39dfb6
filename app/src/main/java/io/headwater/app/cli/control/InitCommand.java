package io.headwater.app.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.ConfigSummary;
import io.headwater.app.cli.context.DestinationTypeNames;
import io.headwater.app.config.Adapters;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.disk.PrivateFiles;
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

  @Override
  public Integer call() throws IOException {
    Path file = Objects.requireNonNullElse(configFile(), Path.of("headwater.yaml"));
    if (Files.exists(file)) {
      throw new IOException(file + " exists and was left as it is; name a new file with --config");
    }
    String text = template(InitCommand.class) + template(destination.getClass());
    // Only the owner may read the file, since secrets may be typed into it.
    Files.createFile(file, PrivateFiles.OWNER_ONLY);
    Files.writeString(file, text);
    PrintWriter out = out();
    out.println("Wrote " + file + ".");
    out.println("To let devices on the network in, over TLS:");
    out.println("  " + ConfigSummary.command("tls init", file));
    out.println(destination.adviceAfterInit());
    out.println("  " + ConfigSummary.command("check", file));
    out.println("  " + ConfigSummary.command("run", file));
    return 0;
  }

  /** Reads the {@code init.yaml} that lies beside a class. */
  private static String template(Class<?> owner) throws IOException {
    try (InputStream in = owner.getResourceAsStream("init.yaml")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8);
    }
  }
}
