package io.headwater.system.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.model.Protocol;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.SlowDisk;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Memory and start time with a large backlog, and memory with a stalled disk. It measures, so it
 * runs only when named: docs/reference/measurements.md has the command.
 */
class BacklogBenchmark {
  private static final String TABLE = "main.iot.readings";
  private static final long MEMORY_LIMIT = 256L * Sizes.MB;
  private static final long BACKLOG_BYTES = Long.getLong("backlog.mb", 5 * 1024) * Sizes.MB;

  @TempDir Path directory;

  @Test
  void aLargeBacklogCostsNeitherMemoryNorStartTime() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "note STRING");
        GatewayProcess gateway =
            new GatewayProcess(
                directory,
                GatewayProcess.zerobus(standIn, "max_backoff: 1s") + "queue: {max_size: 20GB}\n")) {
      LongAdder arrived = new LongAdder();
      standIn.onRow(row -> arrived.increment());
      standIn.down();
      double emptySeconds = medianStartSeconds(gateway);
      gateway.start();
      String request = incompressibleRecords();
      while (gateway.status().at("/queue/used_bytes").asLong() < BACKLOG_BYTES) {
        Stream.generate(() -> gateway.post(TABLE, request))
            .limit(8)
            .toList()
            .forEach(response -> assertThat(response.join().statusCode()).isEqualTo(200));
      }
      long fillingBytes = gateway.peakResidentBytes();
      gateway.close();
      long onDisk = gateway.queueBytes();
      double fullSeconds = medianStartSeconds(gateway);
      standIn.up();
      gateway.start();
      await().atMost(Duration.ofMinutes(30)).until(() -> gateway.count("queued") == 0);
      long drainingBytes = gateway.peakResidentBytes();
      System.out.printf(
          Locale.ROOT,
          "backlog %s on disk, %d records; resident %s filling, %s draining; start %.2f s empty,"
              + " %.2f s full%n",
          Sizes.format(onDisk),
          arrived.sum(),
          Sizes.format(fillingBytes),
          Sizes.format(drainingBytes),
          emptySeconds,
          fullSeconds);

      assertThat(arrived.sum()).isEqualTo(gateway.count("accepted"));
      assertThat(Math.max(fillingBytes, drainingBytes)).isLessThan(MEMORY_LIMIT);
      assertThat(fullSeconds / emptySeconds).isLessThanOrEqualTo(1.5);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 1_000_000})
  void twoHundredSendersFloodAStalledDisk(int payloadBytes) throws Exception {
    SlowDisk disk = new SlowDisk(directory);
    ExecutorService senders = Executors.newCachedThreadPool();
    List<Flood> floods = new ArrayList<>();
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "note STRING");
        GatewayProcess gateway = new GatewayProcess(directory, GatewayProcess.zerobus(standIn))) {
      standIn.onRow(row -> {});
      gateway.with(disk.environment(Duration.ZERO)).start();
      for (int n = 0; n < 200; n++) {
        floods.add(
            new Flood(n % 2 == 0 ? Protocol.MQTT : Protocol.HTTP, gateway, TABLE, payloadBytes));
      }
      disk.hold();
      floods.forEach(senders::execute);
      AtomicLong sent = new AtomicLong();
      await()
          .atMost(Duration.ofMinutes(2))
          .during(Duration.ofSeconds(5))
          .until(
              () -> {
                long now = floods.stream().mapToLong(Flood::sentBytes).sum();
                return sent.getAndSet(now) == now;
              });
      long stalledBytes = gateway.peakResidentBytes();
      disk.release();
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> gateway.count("accepted") * payloadBytes > 200L * Sizes.MB);
      System.out.printf(
          "200 senders of %d-byte records: resident %s stalled, %s at the peak once the disk"
              + " moves%n",
          payloadBytes, Sizes.format(stalledBytes), Sizes.format(gateway.peakResidentBytes()));
      assertThat(stalledBytes).isLessThan(MEMORY_LIMIT);
    } finally {
      senders.shutdown();
    }
  }

  /** Each start follows a kill. */
  private static double medianStartSeconds(GatewayProcess gateway) {
    double[] seconds = new double[5];
    for (int i = 0; i < seconds.length; i++) {
      long startNanos = System.nanoTime();
      gateway.start();
      seconds[i] = (System.nanoTime() - startNanos) / 1e9;
      gateway.close();
    }
    Arrays.sort(seconds);
    return seconds[2];
  }

  private static String incompressibleRecords() {
    Random random = new Random(1);
    return Stream.generate(
            () -> {
              byte[] noise = new byte[750];
              random.nextBytes(noise);
              return "{\"note\":\"" + Base64.getEncoder().encodeToString(noise) + "\"}\n";
            })
        .limit(200)
        .collect(Collectors.joining());
  }
}
