package io.headwater.app.cli.control;

import io.headwater.app.cli.context.ConfigSummary;
import io.headwater.app.config.Config;
import io.headwater.app.run.Gateway;
import io.headwater.core.model.Protocol;
import io.headwater.core.source.Listener;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;

/** Tells the operator that a gateway is ready, where it listens, and what to try first. */
final class ReadyMessage {
  private static final String SAMPLE_TABLE = "main.iot.readings";
  private static final String SAMPLE_ROW = "'{\"device\":\"tank-7\",\"level\":1.82}'";

  private ReadyMessage() {}

  /** Logs what {@link #print} says of the gateway, for a log that must hold only JSON. */
  static void log(Logger log, Config config, Gateway gateway) {
    StringWriter text = new StringWriter();
    summarize(new PrintWriter(text), config, gateway);
    text.toString()
        .lines()
        .map(line -> line.strip().replaceFirst(" +", ": "))
        .forEach(line -> (line.startsWith("warning") ? log.atWarn() : log.atInfo()).log(line));
    log.info("Headwater is ready");
  }

  static void print(PrintWriter out, Config config, Gateway gateway) {
    out.println(
        "Headwater is ready" + (config.file() == null ? ", with its built-in settings." : "."));
    summarize(out, config, gateway);
    out.println("Try, in another terminal:");
    // The HTTP sample comes first, since every machine has curl.
    Optional<String> sample =
        gateway.sources().listeners().stream()
            .sorted(Comparator.comparing(listener -> !listener.protocol().equals(Protocol.HTTP)))
            .map(listener -> listener.sampleCommand(SAMPLE_TABLE, SAMPLE_ROW))
            .filter(Objects::nonNull)
            .findFirst();
    // A sample row for Databricks would wait for ever for a table that does not exist.
    if (config.localDatabase() != null && config.destinations().size() == 1 && sample.isPresent()) {
      out.println("  " + sample.get());
      String sql = ConfigSummary.command("sql", config.file());
      out.println("  " + sql + " \"SELECT * FROM " + SAMPLE_TABLE + "\"");
    }
    out.println("  " + ConfigSummary.command("status", config.file()));
  }

  private static void summarize(PrintWriter out, Config config, Gateway gateway) {
    for (Listener listener : gateway.sources().listeners()) {
      String protocol = listener.protocol().label();
      listener.addresses().forEach(one -> ConfigSummary.line(out, protocol, one));
    }
    ConfigSummary.line(out, "admin", gateway.adminAddress());
    ConfigSummary.whereDataGoes(out, config);
  }
}
