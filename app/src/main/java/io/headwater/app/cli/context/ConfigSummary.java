package io.headwater.app.cli.context;

import io.headwater.app.config.Config;
import io.headwater.app.config.FleetConfig;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.source.ListenerConfig;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The lines that tell an operator what a config does, and what to type next. */
public final class ConfigSummary {
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./-]+");

  private ConfigSummary() {}

  public static void line(PrintWriter out, String label, Object value) {
    out.printf("  %-8s %s%n", label, value);
  }

  public static void whereDataGoes(PrintWriter out, Config config) {
    for (ListenerConfig one : config.closedListeners()) {
      String listener = one.protocol().label() + " on " + one.address();
      line(out, "closed", listener + ", until `tls init` has made the gateway's certificate");
    }
    FleetConfig fleet = config.fleet();
    if (fleet != null) {
      String file = fleet.file() == null ? "no file yet" : "the file " + config.id();
      line(out, "fleet", fleet.settings().file().name() + ", with " + file);
      if (fleet.fault() != null) {
        line(out, "warning", fleet.fault());
      }
    }
    config.connectors().forEach(one -> line(out, one.kind(), one.name() + ", from " + one.peer()));
    line(out, "queue", config.queueDir() + ", up to " + Sizes.format(config.queue().maxBytes()));
    for (DestinationConfig destination : config.destinations()) {
      String whose = config.destinations().size() > 1 ? "for " + destination.name() + " " : "";
      line(out, "rows", whose + destination.settings().whereRowsGo());
    }
    for (Path file : config.filesWithSecrets()) {
      if (othersMayRead(file)) {
        String remedy = "chmod o-r " + forShell(file.toString());
        line(out, "warning", "every user may read the secret in " + file + "; run: " + remedy);
      }
    }
  }

  private static boolean othersMayRead(Path file) {
    try {
      return Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ);
    } catch (IOException missing) {
      return false;
    }
  }

  /** A command line that runs this same Headwater from the present directory. */
  public static String command(String name, @Nullable Path configFile) {
    String program =
        Files.isRegularFile(Path.of("headwater"))
            ? "./headwater"
            : System.getProperty("headwater.launcher", "headwater");
    String option = configFile == null ? "" : " --config " + forShell(configFile.toString());
    return forShell(program) + " " + name + option;
  }

  private static String forShell(String word) {
    return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
