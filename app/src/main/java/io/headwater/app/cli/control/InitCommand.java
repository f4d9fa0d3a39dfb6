package io.headwater.app.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.access.PrivateFiles;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.ConfigSummary;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description =
        "Writes a commented config file: the one that --config names, else headwater.yaml.")
public final class InitCommand implements Callable<Integer> {
  enum Type {
    ZEROBUS,
    BIGQUERY,
    LOCAL
  }

  @Mixin CliCommand invocation;

  @Option(
      names = "--destination",
      paramLabel = "TYPE",
      description = "zerobus (the default), bigquery or local.")
  Type destination = Type.ZEROBUS;

  @Override
  public Integer call() throws IOException {
    Path file = Objects.requireNonNullElse(invocation.configFile(), Path.of("headwater.yaml"));
    if (Files.exists(file)) {
      throw new IOException(file + " exists and was left as it is; name a new file with --config");
    }
    String text =
        template("init.yaml")
            + template("init-" + destination.name().toLowerCase(Locale.ROOT) + ".yaml");
    // Secrets may be typed into it.
    Files.createFile(file, PrivateFiles.FILE);
    Files.writeString(file, text);
    PrintWriter out = invocation.out();
    out.println("Wrote " + file + ".");
    out.println(
        destination == Type.ZEROBUS
            ? "Fill in the four values near its end, or export the variables that they name. Then:"
            : "Next:");
    out.println("  " + ConfigSummary.command("check", file));
    out.println("  " + ConfigSummary.command("run", file));
    return 0;
  }

  private static String template(String name) throws IOException {
    try (InputStream in = InitCommand.class.getResourceAsStream(name)) {
      return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8);
    }
  }
}
