package io.headwater.app.cli;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigException;
import io.headwater.app.config.LogConfig;
import io.headwater.app.run.Gateway;
import io.headwater.app.run.Hangup;
import io.headwater.app.run.LogSetup;
import io.headwater.core.ingest.Listener;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "run", description = "Runs the gateway in the foreground, until SIGTERM or Ctrl-C.")
final class RunCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger("io.headwater.Gateway");
  private static final long STOP_SECONDS = 9;
  private static final String SAMPLE_TABLE = "main.iot.readings";
  private static final String SAMPLE_ROW = "'{\"device\":\"tank-7\",\"level\":1.82}'";

  @Mixin Invocation invocation;

  @Override
  public Integer call() throws ConfigException, IOException {
    Config config = invocation.config();
    LogSetup.follow(config.log());
    CompletableFuture<Gateway> started = new CompletableFuture<>();
    Hangup.on(() -> reload(started.join()));
    CompletableFuture<Void> signalled = new CompletableFuture<>();
    CompletableFuture<Integer> status = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> exit(signalled, status), "stop"));
    try {
      try (Gateway gateway = Gateway.start(config)) {
        started.complete(gateway);
        if (config.log().format() == LogConfig.Style.JSON) {
          logReadiness(config, gateway);
        } else {
          announce(invocation.out(), config, gateway);
        }
        signalled.join();
        LOG.info("Stopping");
      }
      status.complete(0);
      return 0;
    } finally {
      status.complete(1);
    }
  }

  private static void reload(Gateway gateway) {
    try {
      gateway.reload();
    } catch (IOException logged) {
      // The gateway has logged why, and a signal has nobody else to tell.
    }
  }

  /** A clean stop exits with 0, which the JVM would not do after a signal. */
  private static void exit(CompletableFuture<Void> signalled, CompletableFuture<Integer> status) {
    signalled.complete(null);
    // What was acknowledged is on disk, so a hung disk or destination need not be waited for.
    Runtime.getRuntime().halt(status.completeOnTimeout(1, STOP_SECONDS, TimeUnit.SECONDS).join());
  }

  /** What {@link #announce} says of the gateway, for a reader that takes only events. */
  private static void logReadiness(Config config, Gateway gateway) {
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
        .forEach(line -> (line.startsWith("warning") ? LOG.atWarn() : LOG.atInfo()).log(line));
    LOG.info("Headwater is ready");
  }

  private static void announce(PrintWriter out, Config config, Gateway gateway) {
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
    if (config.hasLocalDestination() && config.destinations().size() == 1 && !first.isEmpty()) {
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
