package io.headwater.system.cost;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.CountingProxy;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * What each {@link SiteKind} costs in a month, by the {@link SimulatedMonth}. As a check on that,
 * packaged gateways run the first minutes of five sites side by side, in real time.
 */
class CostBenchmark {
  private static final int MINUTES = Integer.getInteger("minutes", 6);
  private static final String SITES = System.getProperty("sites", ".*");
  private static final List<SiteKind> IN_REAL_TIME =
      SiteKind.matching("QUIET|METERED|MISFITS|DEAD_LETTER|NO_TABLES").stream()
          .filter(SiteKind.matching(SITES)::contains)
          .toList();

  @TempDir Path directory;
  private final Map<SiteKind, GatewayProcess> gateways = new EnumMap<>(SiteKind.class);
  private final Map<SiteKind, CountingProxy> proxies = new EnumMap<>(SiteKind.class);

  @Test
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void measuresAMonthOfEachKindOfSite() throws Exception {
    Path simulated = Files.createDirectory(directory.resolve("simulated"));
    try (Program simulation = simulate(simulated)) {
      Map<SiteKind, Long> real = MINUTES == 0 ? Map.of() : runInRealTime();
      simulation.process().waitFor();
      simulation.finish().ok();
      print(new JsonObject(Files.readString(simulated.resolve(SimulatedMonth.RESULTS))), real);
    }
  }

  private Program simulate(Path in) {
    return new Program(
        in,
        Map.of("SSL_CERT_FILE", in.resolve("trusted.pem").toString()),
        "",
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            // Java keeps a connection for five real seconds, which would be hours here.
            "-Dhttp.keepAlive=false",
            "-D" + SimulatedMonth.COSTLY + "=" + Boolean.getBoolean(SimulatedMonth.COSTLY),
            "-Dcheckout=" + Program.CHECKOUT,
            "-cp",
            System.getProperty("java.class.path"),
            SimulatedMonth.class.getName(),
            in.toString(),
            String.valueOf(MINUTES),
            SITES));
  }

  private Map<SiteKind, Long> runInRealTime() throws Exception {
    ScheduledExecutorService devices = Executors.newSingleThreadScheduledExecutor();
    try (ZerobusStandIn standIn = ZerobusStandIn.startTls(directory)) {
      for (SiteKind kind : IN_REAL_TIME) {
        proxies.put(kind, standIn.proxy());
        GatewayProcess gateway =
            new GatewayProcess(
                directory.resolve(kind.name()), kind.prepare(standIn, proxies.get(kind)));
        gateways.put(kind, gateway);
        gateway.with(standIn.environment()).with(GatewayProcess.SHORT_LIVED).start();
      }
      long periods = Duration.ofMinutes(MINUTES).dividedBy(SiteKind.PERIOD);
      List<Future<?>> readings = new ArrayList<>();
      for (long period = 0; period < periods; period++) {
        long due = period;
        readings.add(
            devices.schedule(() -> send(due), due * SiteKind.PERIOD.toSeconds(), TimeUnit.SECONDS));
      }
      for (Future<?> sent : readings) {
        sent.get();
      }
      return devices.schedule(this::bytes, SiteKind.PERIOD.toSeconds(), TimeUnit.SECONDS).get();
    } finally {
      devices.shutdownNow();
      gateways.values().forEach(GatewayProcess::close);
      proxies.values().forEach(CountingProxy::close);
    }
  }

  private void send(long period) {
    gateways.forEach(
        (kind, gateway) -> kind.send(period, (table, payload) -> post(gateway, table, payload)));
  }

  private Map<SiteKind, Long> bytes() {
    Map<SiteKind, Long> bytes = new EnumMap<>(SiteKind.class);
    proxies.forEach((kind, proxy) -> bytes.put(kind, proxy.bytes()));
    return bytes;
  }

  private static void post(GatewayProcess gateway, String table, String payload) {
    assertThat(gateway.post(table, payload).join().statusCode()).isEqualTo(200);
  }

  private static void print(JsonObject simulated, Map<SiteKind, Long> real) {
    System.out.printf(
        "%n| Site | MB a month | Target | Bytes in the first %d minutes: simulated, real |%n"
            + "|---|---|---|---|%n",
        MINUTES);
    for (SiteKind kind : SiteKind.matching(SITES)) {
      JsonObject bytes = simulated.getJsonObject(kind.name());
      double month = megabytes(bytes);
      System.out.printf(
          "| %s | %.1f | %s | %s |%n",
          kind.title,
          month,
          kind.target == 0 ? "" : kind.target + (month <= kind.target ? ", met" : ", missed"),
          real.containsKey(kind)
              ? bytes.getLong(SimulatedMonth.START) + ", " + real.get(kind)
              : "");
    }
    System.out.printf(
        "| The bare SDK, a reading every 10 s | %.1f | | |%n",
        megabytes(simulated.getJsonObject(SimulatedMonth.BARE_SDK)));
  }

  /** Of a million bytes, as carriers count them. */
  private static double megabytes(JsonObject bytes) {
    return bytes.getLong(SimulatedMonth.MONTH) / 1e6;
  }
}
