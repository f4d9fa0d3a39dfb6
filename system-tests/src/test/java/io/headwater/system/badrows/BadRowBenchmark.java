package io.headwater.system.badrows;

import static org.assertj.core.api.Assertions.assertThat;

import com.databricks.zerobus.ZerobusJsonStream;
import com.databricks.zerobus.ZerobusSdk;
import io.headwater.core.testing.BadRows;
import io.headwater.core.testing.BadRows.Flaw;
import io.headwater.core.testing.BadRows.Manner;
import io.headwater.core.testing.CountingProxy;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The packaged gateway with a hidden schema and one bad row in twenty, over TLS, with acks that
 * take 150 ms. Each case has a new table, so its figures include the learning.
 *
 * <p>{@code -Dcases=REGEX} picks cases by name, {@code -Drows=N} sets their size, and {@code
 * -Dlauncher=PATH} measures another build's {@code bin/headwater}.
 */
class BadRowBenchmark {
  /** Five times what a search by halving alone delivers. */
  private static final double TARGET_ROWS_A_SECOND = 90;

  private static final int ROWS = Integer.getInteger("rows", 1000);
  private static final int BACKLOG_ROWS = 50_000;
  private static final Pattern CASES = Pattern.compile(System.getProperty("cases", ""));
  private static final Duration ACK_DELAY = Duration.ofMillis(150);
  private static final List<Flaw> FLAWS =
      List.of(
          Flaw.UNKNOWN_KEY, Flaw.WRONG_TYPE, Flaw.MISSING_FIELD, Flaw.OUT_OF_RANGE, Flaw.NO_DATE);

  @TempDir private Path directory;
  private int tables;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void measuresTheCostOfBadRows() throws Exception {
    System.out.printf(
        "%-50s %8s %8s %8s %9s %10s  %s%n",
        "Case (streams, tokens and bytes are for a bad row)",
        "rows/s",
        "streams",
        "tokens",
        "bytes",
        "duplicates",
        "target " + TARGET_ROWS_A_SECOND + " rows/s");
    for (String text : List.of("known", "unknown")) {
      Path setup = Files.createDirectory(directory.resolve(text));
      try (ZerobusStandIn standIn = ZerobusStandIn.startTls(setup);
          CountingProxy proxy = standIn.proxy();
          GatewayProcess gateway = new GatewayProcess(setup, GatewayProcess.zerobus(standIn))) {
        standIn.hideSchemas();
        standIn.ackDelay(ACK_DELAY);
        if (text.equals("unknown")) {
          standIn.rejectRowsWith("The request was not understood");
        }
        String launcher = System.getProperty("launcher");
        if (launcher != null) {
          gateway.through("sh", "-c", "shift; exec \"$0\" \"$@\"", launcher);
        }
        gateway.with(standIn.environment()).with(proxy.environment()).start();
        runCases(text, new Setup(standIn, proxy, gateway));
      }
    }
    bareSdk();
  }

  private record Setup(ZerobusStandIn standIn, CountingProxy proxy, GatewayProcess gateway) {}

  private void runCases(String text, Setup setup) {
    deliver(setup, BadRows.of(BACKLOG_ROWS, Flaw.UNSEEN, n -> false, new Random(1)));
    for (Manner manner : Manner.values()) {
      setup.standIn().acknowledgeAheadOfRefusal(manner == Manner.ACKS);
      setup.standIn().storeUnacknowledged(manner == Manner.STORES_WITHOUT_ACK);
      String server = text + " " + manner + " ";
      for (Flaw flaw : FLAWS) {
        for (String places : List.of("fixed", "random")) {
          Random random = new Random(flaw.name().hashCode());
          measure(
              server + flaw + " " + places,
              setup,
              BadRows.of(ROWS, flaw, BadRows.places(places.equals("fixed"), random), random));
        }
      }
      measure(
          server + "one in a backlog",
          setup,
          BadRows.of(BACKLOG_ROWS, Flaw.WRONG_TYPE, n -> n == 21_234, new Random(1)));
    }
  }

  private void measure(String label, Setup setup, BadRows rows) {
    String name = label.toLowerCase(Locale.ROOT);
    if (!CASES.matcher(name).find()) {
      return;
    }
    ZerobusStandIn.Counts before = setup.standIn().counts();
    long bytesBefore = setup.proxy().bytes();
    long lettersBefore = setup.gateway().count("dead_letters");
    double rate = rows.all().size() / deliver(setup, rows);
    ZerobusStandIn.Counts after = setup.standIn().counts();
    List<String> stored =
        setup.standIn().rows(table()).stream().map(ZerobusStandIn.StoredRow::json).toList();
    assertThat(Set.copyOf(stored).equals(Set.copyOf(rows.good()))).as(name).isTrue();
    assertThat(setup.gateway().count("dead_letters") - lettersBefore).isEqualTo(rows.bad().size());
    double bad = rows.bad().size();
    long goodBytes = rows.good().stream().mapToLong(String::length).sum();
    System.out.printf(
        Locale.ROOT,
        "%-50s %8.0f %8.2f %8.2f %9.0f %10d  %s%n",
        name,
        rate,
        (after.streamsOpened() - before.streamsOpened()) / bad,
        (after.tokensMinted() - before.tokensMinted()) / bad,
        (setup.proxy().bytes() - bytesBefore - goodBytes) / bad,
        stored.size() - rows.good().size(),
        bad == 1 ? "" : rate >= TARGET_ROWS_A_SECOND ? "met" : "missed");
  }

  /** Sends the rows to a new table, and returns the seconds from their ack until none is queued. */
  private double deliver(Setup setup, BadRows rows) {
    tables++;
    setup.standIn().table(table(), BadRows.COLUMNS);
    assertThat(setup.gateway().post(table(), String.join("\n", rows.all())).join().statusCode())
        .isEqualTo(200);
    long startNanos = System.nanoTime();
    Awaitility.await()
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(10))
        .until(() -> setup.gateway().count("queued") == 0);
    return (System.nanoTime() - startNanos) / 1e9;
  }

  private void bareSdk() throws Exception {
    Random random = new Random(1);
    BadRows rows = BadRows.of(ROWS, Flaw.UNKNOWN_KEY, BadRows.places(true, random), random);
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(table(), BadRows.COLUMNS);
        ZerobusSdk sdk =
            new ZerobusSdk(standIn.endpoint().toString(), standIn.workspaceUrl().toString());
        ZerobusJsonStream stream =
            sdk.createJsonStream(table(), ZerobusStandIn.CLIENT_ID, ZerobusStandIn.CLIENT_SECRET)
                .join()) {
      standIn.ackDelay(ACK_DELAY);
      long startNanos = System.nanoTime();
      stream.ingestRecordsOffset(rows.good());
      stream.flush();
      System.out.printf(
          Locale.ROOT,
          "%-50s %8.0f%n",
          "the bare SDK, with the good rows in one batch",
          rows.good().size() * 1e9 / (System.nanoTime() - startNanos));
    }
  }

  private String table() {
    return "main.iot.pumps_" + tables;
  }
}
