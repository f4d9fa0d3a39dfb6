package io.headwater.app.cli.control;

import io.headwater.app.cli.context.ConfigSummary;
import io.headwater.app.config.Config;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.source.Listener;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;

/** Tells the operator that a gateway is ready, where it listens, and what to try first. */
record ReadyMessage(Config config, List<Listener> listeners, Address admin) {
  private static final String SAMPLE_TABLE = "main.iot.readings";
  private static final String SAMPLE_ROW = "'{\"device\":\"tank-7\",\"level\":1.82}'";

  /** Logs what {@link #print} says of the gateway, for a log that must hold only JSON. */
  void log(Logger log) {
    StringWriter text = new StringWriter();
    summarize(new PrintWriter(text));
    text.toString()
        .lines()
        .map(line -> line.strip().replaceFirst(" +", ": "))
        .forEach(line -> (line.startsWith("warning") ? log.atWarn() : log.atInfo()).log(line));
    log.info("Headwater is ready");
  }

  void print(PrintWriter out) {
    out.println(
        "Headwater is ready" + (config.file() == null ? ", with its built-in settings." : "."));
    summarize(out);
    out.println("Try, in another terminal:");
    // The HTTP sample comes first, since every machine has curl.
    Optional<String> sample =
        listeners.stream()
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

  private void summarize(PrintWriter out) {
    for (Listener listener : listeners) {
      String protocol = listener.protocol().label();
      listener.addresses().forEach(one -> ConfigSummary.line(out, protocol, one));
    }
    ConfigSummary.line(out, "admin", admin);
    ConfigSummary.whereDataGoes(out, config);
  }
}
