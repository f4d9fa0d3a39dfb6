package io.headwater.system.cost;

import static org.assertj.core.api.Assertions.assertThat;

import com.databricks.zerobus.StreamConfigurationOptions;
import com.databricks.zerobus.ZerobusJsonStream;
import com.databricks.zerobus.ZerobusSdk;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.testing.CountingProxy;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.uplink.UplinkMeter;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * Runs each site's real forwarder and clients over TLS in simulated time, and writes their bytes to
 * a file. It is a program, since the SDK finds its CA only in the environment.
 */
final class SimulatedMonth {
  static final String RESULTS = "month.json";
  static final String BARE_SDK = "BARE_SDK";
  static final String MONTH = "month";
  static final String START = "start";

  /** The property for a server that offers no gzip and resumes no TLS session. */
  static final String COSTLY = "costly";

  private static final Duration ONE_MONTH = Duration.ofDays(30);
  private static final Duration TOKEN_USE = Duration.ofMinutes(54);
  private static final Duration STREAM_AGE = Duration.ofMinutes(30);

  private SimulatedMonth() {}

  /** Takes a directory, the first minutes, which are counted apart, and the sites. */
  public static void main(String[] arguments) throws Exception {
    Path directory = Path.of(arguments[0]);
    Duration start = Duration.ofMinutes(Long.parseLong(arguments[1]));
    JsonObject results = new JsonObject();
    if (Boolean.getBoolean(COSTLY)) {
      System.setProperty("jdk.tls.server.disableExtensions", "pre_shared_key");
    }
    try (ZerobusStandIn standIn = ZerobusStandIn.startTls(directory)) {
      Files.copy(
          Path.of(standIn.environment().get("SSL_CERT_FILE")),
          Path.of(System.getenv("SSL_CERT_FILE")));
      if (Boolean.getBoolean(COSTLY)) {
        standIn.offerNoGzip();
      }
      results.put(BARE_SDK, JsonObject.of(MONTH, bareSdk(standIn)));
      for (SiteKind kind : SiteKind.matching(arguments[2])) {
        Path own = Files.createDirectory(directory.resolve(kind.name()));
        results.put(kind.name(), measure(kind, standIn, own, start));
        standIn.heal();
      }
    }
    Files.writeString(directory.resolve(RESULTS), results.encode());
  }

  private static JsonObject measure(
      SiteKind kind, ZerobusStandIn standIn, Path directory, Duration start) throws Exception {
    long settled = periods(Duration.ofHours(kind.hasTraffic ? 1 : 6));
    Duration measured = Duration.ofHours(kind.hasTraffic ? 3 : 48);
    try (CountingProxy proxy = standIn.proxy();
        MeasuredSite site = new MeasuredSite(directory, kind.prepare(standIn, proxy));
        Destination real = site.target().createForCheck(UplinkMeter.NONE)) {
      site.forwardTo(inStep(Destination.class, real, site.clock));
      JsonObject bytes = new JsonObject();
      long before = 0;
      for (long period = 0; period < settled + periods(measured); period++) {
        if (period == periods(start)) {
          bytes.put(START, proxy.bytes());
        }
        if (period == settled) {
          before = proxy.bytes();
        }
        // The clients time their tokens by the real clock.
        if (period % periods(TOKEN_USE) == 0) {
          standIn.expireTokens();
        }
        long now = period;
        site.run(SiteKind.PERIOD, SiteKind.PERIOD, () -> kind.send(now, site::send));
        TableName health = site.config.healthTable();
        if (health != null && period % periods(site.config.healthInterval()) == 0) {
          site.send(health.name(), SiteKind.healthRow(period));
        }
      }
      check(kind, site.counts(kind.table(0)));
      return bytes.put(MONTH, (proxy.bytes() - before) * ONE_MONTH.dividedBy(measured));
    }
  }

  /** A site that is cheap because it does not work would be no result. */
  private static void check(SiteKind kind, RecordCounts counts) {
    if (kind.isBlocked()) {
      assertThat(counts.queued()).as(kind.title).isEqualTo(counts.accepted()).isPositive();
    } else if (kind.hasTraffic && !kind.sendsMisfits()) {
      assertThat(counts.delivered()).as(kind.title).isPositive();
      assertThat(counts.accepted() - counts.delivered())
          .as(kind.title)
          .isLessThanOrEqualTo(periods(Duration.ofMinutes(6)));
    } else {
      assertThat(counts.deadLetters()).as(kind.title).isEqualTo(counts.accepted()).isPositive();
    }
  }

  /** The same rows, each sent as it comes, on streams as old as the gateway's. */
  private static long bareSdk(ZerobusStandIn standIn) throws Exception {
    String table = "main.iot.bare";
    standIn.table(table, SiteKind.COLUMNS);
    try (CountingProxy proxy = standIn.proxy();
        ZerobusSdk sdk =
            new ZerobusSdk(
                proxy.relay(standIn.endpoint()).toString(),
                proxy.relay(standIn.workspaceUrl()).toString())) {
      UUID origin = UUID.randomUUID();
      long before = 0;
      for (int streams = 0; streams < 2; streams++) {
        before = proxy.bytes();
        try (ZerobusJsonStream stream =
            sdk.createJsonStream(
                    table,
                    ZerobusStandIn.CLIENT_ID,
                    ZerobusStandIn.CLIENT_SECRET,
                    StreamConfigurationOptions.builder().build())
                .join()) {
          for (long period = 0; period < periods(STREAM_AGE); period++) {
            JsonObject row = new JsonObject(SiteKind.reading(period));
            row.put("hw_id", new RecordId(origin, period).toString());
            stream.waitForOffset(stream.ingestRecordOffset(row.encode()));
          }
        }
      }
      return (proxy.bytes() - before) * ONE_MONTH.dividedBy(STREAM_AGE);
    }
  }

  private static long periods(Duration time) {
    return time.dividedBy(SiteKind.PERIOD);
  }

  /** The same object, whose calls take none of the clock's time. */
  private static <T> T inStep(Class<T> type, T real, SimulatedClock clock) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Object result = method.invoke(real, arguments);
              return result instanceof CompletableFuture<?> later
                  ? clock
                      .awaiting(later)
                      .<Object>thenApply(
                          value ->
                              value instanceof TableStream stream
                                  ? inStep(TableStream.class, stream, clock)
                                  : value)
                  : result;
            }));
  }
}
