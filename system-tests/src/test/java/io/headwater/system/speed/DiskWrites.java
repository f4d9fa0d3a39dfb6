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
    try (BenchmarkGateway site = site("");
        LoopDisk disk = new LoopDisk(scratch, site.gateway.dataDir(), 2 * Sizes.GB)) {
      site.gateway.start();
      report.atMost("Resident MB when idle", idleMegabytes(site), 140);
      try (Fleet fleet = site.mqtt(50, 100)) {
        fleet.flood(Rounds.LENGTH);
        site.drain();
        Callable<?> sustained = () -> fleet.offer(100_000, SPAN);
        report.atMost(RATIO + "100,000 a second, forwarding", ratio(site, disk, sustained), 1.5);
        site.gateway.cli("pause").ok();
        report.atMost(RATIO + "100,000 a second, held", ratio(site, disk, sustained), 1.5);
        site.gateway.cli("resume").ok();
        site.drain();
        report.atMost("Bytes written when idle", idleBytes(disk), 0);
        report.note(RATIO + "one record a second", ratio(site, disk, () -> trickle(fleet, 1)));
        report.note(RATIO + "200 a second", ratio(site, disk, () -> trickle(fleet, 200)));
      }
      site.drain();
    }
    try (BenchmarkGateway site = site("queue: {commit_delay: 1s}\n");
        LoopDisk disk = new LoopDisk(scratch, site.gateway.dataDir(), 2 * Sizes.GB)) {
      site.gateway.start();
      try (Fleet fleet = site.mqtt(50, 100)) {
        fleet.offer(200, Duration.ofSeconds(1));
        settle();
        report.note(
            RATIO + "200 a second, `commit_delay: 1s`",
            ratio(site, disk, () -> trickle(fleet, 200)));
      }
      site.drain();
    }
  }

  private BenchmarkGateway site(String settings) throws IOException {
    return new BenchmarkGateway(
        Files.createTempDirectory(scratch, "site-"), Report.JUDGED, settings);
  }

  private static double ratio(BenchmarkGateway site, LoopDisk disk, Callable<?> load)
      throws Exception {
    long written = disk.writtenBytes();
    long payload = site.readings.sentBytes();
    load.call();
    return (double) (disk.writtenBytes() - written) / (site.readings.sentBytes() - payload);
  }

  /** With one record delivered, since the first stream loads the SDK. */
  private static double idleMegabytes(BenchmarkGateway site) throws IOException {
    try (Fleet one = site.mqtt(1, 1)) {
      one.offer(1, Duration.ofSeconds(1));
    }
    site.drain();
    settle();
    return (double) site.gateway.residentBytes() / Sizes.MB;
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
