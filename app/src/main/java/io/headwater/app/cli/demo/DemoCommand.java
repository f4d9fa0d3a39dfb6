package io.headwater.app.cli.demo;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.TextTable;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.model.Protocol;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.LogManager;
import picocli.CommandLine.Command;

/** Shows the main job: a fleet sends, the gateway is killed and restarted, and SQL finds it all. */
@Command(
    name = "demo",
    description =
        "Sends a simulated fleet's readings to a gateway on temporary files and free ports, kills"
            + " it on the way, and checks that nothing acknowledged was lost.")
public final class DemoCommand extends CliCommand implements Callable<Integer> {
  private static final Duration STEP_TIMEOUT = Duration.ofMinutes(3);
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final String SUMMARY =
      "SELECT protocol, count(DISTINCT device) AS devices, count(DISTINCT (device, reading)) AS"
          + " readings, round(avg(celsius), 1) AS mean_celsius FROM "
          + SimulatedFleet.TABLE
          + " GROUP BY 1 ORDER BY 1";

  @FunctionalInterface
  private interface Goal {
    boolean isReached() throws IOException;
  }

  /** Throws if any acknowledged reading is missing from the table. */
  @Override
  public Integer call() throws IOException, ConfigException, InterruptedException {
    PrintWriter out = out();
    // Paho would print a stack trace for each connection that the kill breaks.
    LogManager.getLogManager().reset();
    try (ChildGateway gateway = new ChildGateway();
        SimulatedFleet fleet = new SimulatedFleet(gateway.config().listeners())) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> closeAtExit(gateway)));
      out.println(
          "Starting a gateway on free ports, with its data in " + gateway.config().dataDir());
      gateway.start();
      out.printf(
          "%d devices on each of MQTT, HTTP and Kafka send %d readings each.%n",
          SimulatedFleet.DEVICES_EACH, SimulatedFleet.READINGS_EACH);
      fleet.start();
      sendUpTo(fleet, 1, 2);
      gateway.kill();
      out.println(
          "Killed the gateway with SIGKILL, in mid-flow. Restarting it; the devices keep trying.");
      gateway.start();
      sendUpTo(fleet, 3, 5);
      await("the queue to drain", fleet, () -> gateway.admin().status().counts().queued() == 0);
      out.println("\n" + SUMMARY + "\n");
      SqlResult summary = gateway.query(SUMMARY);
      TextTable.print(out, summary.columns(), summary.rows());
      SqlResult all = gateway.query("SELECT device || '/' || reading FROM " + SimulatedFleet.TABLE);
      List<String> rows = all.rows().stream().map(row -> row.get(0).text()).toList();
      out.println("\n" + verdict(fleet.acknowledged(), rows));
    }
    return 0;
  }

  static String verdict(Set<String> acknowledged, List<String> rows) throws IOException {
    Set<String> found = Set.copyOf(rows);
    List<String> lost =
        acknowledged.stream().filter(reading -> !found.contains(reading)).sorted().toList();
    if (!lost.isEmpty()) {
      throw new IOException(
          lost.size() + " acknowledged readings are not in the table; the first is " + lost.get(0));
    }
    return String.format(
        Locale.ROOT,
        "Checked: all %d acknowledged readings are in the table, 0 lost. %d came twice because of"
            + " the kill: delivery is at least once.",
        acknowledged.size(),
        rows.size() - found.size());
  }

  /** Waits while the fleet sends these fifths of its readings, and prints progress after each. */
  private void sendUpTo(SimulatedFleet fleet, int firstFifth, int lastFifth) throws IOException {
    for (int fifth = firstFifth; fifth <= lastFifth; fifth++) {
      int goal = fleet.totalReadings() * fifth / 5;
      await("the devices' acks", fleet, () -> fleet.acknowledged().size() >= goal);
      out()
          .printf(
              "  %3d%% acknowledged: MQTT %d, HTTP %d, Kafka %d%n",
              20 * fifth,
              fleet.acknowledgedBy(Protocol.MQTT),
              fleet.acknowledgedBy(Protocol.HTTP),
              fleet.acknowledgedBy(Protocol.KAFKA));
    }
  }

  private static void await(String what, SimulatedFleet fleet, Goal goal) throws IOException {
    long deadlineNanos = System.nanoTime() + STEP_TIMEOUT.toNanos();
    while (!goal.isReached()) {
      if (System.nanoTime() - deadlineNanos > 0) {
        throw new IOException(
            "gave up waiting for " + what + "; the last error of a device: " + fleet.lastError());
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  /** Runs after Ctrl-C, which skips the try block's own close. */
  private void closeAtExit(ChildGateway gateway) {
    try {
      gateway.close();
    } catch (IOException e) {
      out().println("The demo's files could not be removed: " + e);
    }
  }
}
