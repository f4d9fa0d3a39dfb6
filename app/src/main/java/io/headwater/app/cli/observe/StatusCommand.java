package io.headwater.app.cli.observe;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.json.Json;
import io.headwater.core.config.ConfigException;
import io.headwater.core.status.GatewayStatus;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Shows health, backlog and last error for each destination and table.")
public final class StatusCommand extends CliCommand implements Callable<Integer> {
  private static final long WATCH_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Option(names = "--json", description = "Prints what /api/status answers.")
  boolean json;

  @Option(names = "--watch", description = "Shows it again every 2 s, with rates, until Ctrl-C.")
  boolean watch;

  private @Nullable GatewayStatus previous;
  private long previousNanos;

  @Override
  public Integer call() throws ConfigException, IOException {
    AdminClient gateway = admin();
    PrintWriter out = out();
    if (watch) {
      showOnce(out, gateway);
      while (!out.checkError()) {
        LockSupport.parkNanos(WATCH_NANOS);
        showOnce(out, gateway);
      }
    } else if (json) {
      out.println(Json.pretty(gateway.status()));
    } else {
      new StatusPrinter(out).print(gateway.status());
    }
    return 0;
  }

  /** Shows the status once. It prints a failure, so that a watch outlasts a gateway's restart. */
  private void showOnce(PrintWriter out, AdminClient gateway) {
    StringWriter screen = new StringWriter();
    PrintWriter page = new PrintWriter(screen);
    try {
      GatewayStatus status = gateway.status();
      if (json) {
        page.println(Json.line(status));
      } else {
        new StatusPrinter(page).print(status);
        printRates(page, status);
      }
    } catch (IOException e) {
      previous = null;
      (json ? err() : page).println(Text.printable(String.valueOf(e.getMessage())));
    }
    if (!json) {
      out.print(Help.Ansi.AUTO.enabled() ? CLEAR_SCREEN : "\n");
      out.println(Json.time(Instant.now()));
    }
    out.print(screen);
    out.flush();
  }

  private void printRates(PrintWriter out, GatewayStatus status) {
    GatewayStatus before = previous;
    long now = System.nanoTime();
    if (before != null) {
      double seconds = (now - previousNanos) / 1e9;
      ToDoubleFunction<ToLongFunction<GatewayStatus>> rate =
          count -> Math.max(0, count.applyAsLong(status) - count.applyAsLong(before)) / seconds;
      out.printf(
          Locale.ROOT,
          "%nEach second: %.1f records in, %.1f delivered, %.1f syncs.%n",
          rate.applyAsDouble(GatewayStatus::recordsIn),
          rate.applyAsDouble(one -> one.counts().delivered()),
          rate.applyAsDouble(GatewayStatus::syncs));
    }
    previous = status;
    previousNanos = now;
  }
}
