package io.headwater.app.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs commands in the test's own process, which spares each the start of a JVM. */
public final class Commands {
  private Commands() {}

  /** All that the command prints, with this config. */
  public static String runWith(Path config, String... arguments) {
    return run(
        Stream.concat(Stream.of(arguments), Stream.of("--config=" + config))
            .toArray(String[]::new));
  }

  /** All that the command prints. */
  public static String run(String... arguments) {
    StringWriter out = new StringWriter();
    PrintWriter printer = new PrintWriter(out, true);
    Main.run(printer, printer, arguments);
    return out.toString();
  }
}
