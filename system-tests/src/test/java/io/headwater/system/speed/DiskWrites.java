package io.headwater.system.speed;

import io.headwater.core.testing.LoopDisk;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/** What reaches the block device, the file system's journal included. */
record DiskWrites(Path scratch, Report report) {
  private static final String RATIO = "Bytes written ÷ payload, ";

  /** Longer than the gateway takes to tidy up after its last record. */
  private static final Duration SETTLING = Duration.ofSeconds(9);

  private static final Duration SPAN = Duration.ofSeconds(10);

  void run() throws Exception {
    try (BenchmarkGateway gateway = gateway("");
        LoopDisk disk = new LoopDisk(scratch, gateway.process.dataDir(), 2 * Sizes.GB)) {
      gateway.process.start();
      report.atMost("Resident MB when idle", idleMegabytes(gateway), 140);
      try (Fleet fleet = gateway.mqtt(50, 100)) {
        fleet.flood(Rounds.LENGTH);
        gateway.drain();
        Callable<?> sustained = () -> fleet.offer(100_000, SPAN);
        report.atMost(RATIO + "100,000 a second, forwarding", ratio(gateway, disk, sustained), 1.5);
        gateway.process.cli("pause").ok();
        report.atMost(RATIO + "100,000 a second, held", ratio(gateway, disk, sustained), 1.5);
        gateway.process.cli("resume").ok();
        gateway.drain();
        report.atMost("Bytes written when idle", idleBytes(disk), 0);
        report.note(RATIO + "one record a second", ratio(gateway, disk, () -> trickle(fleet, 1)));
        report.note(RATIO + "200 a second", ratio(gateway, disk, () -> trickle(fleet, 200)));
      }
      gateway.drain();
    }
    try (BenchmarkGateway gateway = gateway("queue: {commit_delay: 1s}\n");
        LoopDisk disk = new LoopDisk(scratch, gateway.process.dataDir(), 2 * Sizes.GB)) {
      gateway.process.start();
      try (Fleet fleet = gateway.mqtt(50, 100)) {
        fleet.offer(200, Duration.ofSeconds(1));
        settle();
        report.note(
            RATIO + "200 a second, `commit_delay: 1s`",
            ratio(gateway, disk, () -> trickle(fleet, 200)));
      }
      gateway.drain();
    }
  }

  private BenchmarkGateway gateway(String settings) throws IOException {
    return new BenchmarkGateway(
        Files.createTempDirectory(scratch, "site-"), Report.JUDGED, settings);
  }

  private static double ratio(BenchmarkGateway gateway, LoopDisk disk, Callable<?> load)
      throws Exception {
    long written = disk.writtenBytes();
    long payload = gateway.readings.sentBytes();
    load.call();
    return (double) (disk.writtenBytes() - written) / (gateway.readings.sentBytes() - payload);
  }

  /** With one record delivered, since the first stream loads the SDK. */
  private static double idleMegabytes(BenchmarkGateway gateway) throws IOException {
    try (Fleet one = gateway.mqtt(1, 1)) {
      one.offer(1, Duration.ofSeconds(1));
    }
    gateway.drain();
    settle();
    return (double) gateway.process.residentBytes() / Sizes.MB;
  }

  /** Includes the flush that follows. */
  private static long trickle(Fleet fleet, int perSecond) throws IOException {
    long records = fleet.offer(perSecond, SPAN).getTotalCount();
    settle();
    return records;
  }

  private static void settle() {
    LockSupport.parkNanos(SETTLING.toNanos());
  }

  private static long idleBytes(LoopDisk disk) throws IOException {
    settle();
    long written = disk.writtenBytes();
    LockSupport.parkNanos(SPAN.toNanos());
    return disk.writtenBytes() - written;
  }
}
