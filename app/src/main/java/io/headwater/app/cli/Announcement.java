package io.headwater.app.cli;

import io.headwater.app.config.Config;
import io.headwater.app.run.Gateway;
import io.headwater.core.ingest.Listener;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;

/** Tells the operator that a gateway is ready, where it listens, and what to try first. */
final class Announcement {
  private static final String SAMPLE_TABLE = "main.iot.readings";
  private static final String SAMPLE_ROW = "'{\"device\":\"tank-7\",\"level\":1.82}'";

  private Announcement() {}

  /** What {@link #print} says of the gateway, for a reader that takes only events. */
  static void log(Logger log, Config config, Gateway gateway) {
    StringWriter text = new StringWriter();
    PrintWriter summary = new PrintWriter(text);
    for (Listener listener : gateway.listeners()) {
      listener.addresses().forEach(one -> Summary.line(summary, listener.protocol().label(), one));
    }
    Summary.line(summary, "admin", gateway.adminAddress());
    Summary.whereDataGoes(summary, config);
    text.toString()
        .lines()
        .map(line -> line.strip().replaceFirst(" +", ": "))
        .forEach(line -> (line.startsWith("warning") ? log.atWarn() : log.atInfo()).log(line));
    log.info("Headwater is ready");
  }

  static void print(PrintWriter out, Config config, Gateway gateway) {
    out.println(
        "Headwater is ready" + (config.file() == null ? ", with its built-in settings." : "."));
    Map<Protocol, Address> first = new EnumMap<>(Protocol.class);
    for (Listener listener : gateway.listeners()) {
      for (Address address : listener.addresses()) {
        Summary.line(out, listener.protocol().label(), address);
        if (takesASample(config, listener.protocol(), address)) {
          first.putIfAbsent(listener.protocol(), address.fromThisMachine());
        }
      }
    }
    Summary.line(out, "admin", gateway.adminAddress());
    Summary.whereDataGoes(out, config);
    out.println("Try, in another terminal:");

    // A sample row for Databricks would wait for ever for a table that does not exist.
    if (config.localDatabase() != null && config.destinations().size() == 1 && !first.isEmpty()) {
      Protocol protocol =
          first.containsKey(Protocol.HTTP) ? Protocol.HTTP : first.keySet().iterator().next();
      out.println("  " + sample(protocol, Objects.requireNonNull(first.get(protocol))));
      out.println(
          "  " + Summary.command("sql", config.file()) + " \"SELECT * FROM " + SAMPLE_TABLE + "\"");
    }
    out.println("  " + Summary.command("status", config.file()));
  }

  private static boolean takesASample(Config config, Protocol protocol, Address bound) {
    return protocol != Protocol.GRPC
        && config.listeners().stream()
            .anyMatch(
                entry ->
                    entry.protocol() == protocol
                        && (entry.address().port() == 0 || entry.address().equals(bound))
                        && entry.terms().equals("anonymous"));
  }

  private static String sample(Protocol protocol, Address address) {
    return switch (protocol) {
      case HTTP -> "curl -d " + SAMPLE_ROW + " http://" + address + "/ingest/" + SAMPLE_TABLE;
      case MQTT ->
          "mosquitto_pub -h "
              + address.host()
              + " -p "
              + address.port()
              + " -q 1 -t "
              + SAMPLE_TABLE
              + " -m "
              + SAMPLE_ROW;
      case KAFKA -> "echo " + SAMPLE_ROW + " | kcat -P -b " + address + " -t " + SAMPLE_TABLE;
      case GRPC -> throw new IllegalArgumentException("no common tool sends a row over gRPC");
    };
  }
}
