package io.headwater.system.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.SlowDisk;
import io.headwater.system.rig.sink.Sink;
import io.headwater.system.rig.sink.ZerobusSink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every protocol at once, on default settings, with an outage in each minute. It takes {@code
 * -Dminutes}, 30 by default, so it runs only when named: docs/reference/measurements.md has the
 * command.
 */
class SoakBenchmark {
  private static final Duration LENGTH = Duration.ofMinutes(Integer.getInteger("minutes", 30));
  private static final Duration OUTAGE = Duration.ofSeconds(20);
  private static final Duration CALM = Duration.ofSeconds(30);

  /** Less than the senders bring in a second. */
  private static final long CAUGHT_UP_RECORDS = 1000;

  private record Usage(long residentBytes, long threads, long descriptors, long diskBytes) {}

  @Test
  @Timeout(value = 7, unit = TimeUnit.DAYS)
  void memoryThreadsDescriptorsAndDiskStayFlat(@TempDir Path directory) throws Exception {
    List<Usage> usages = new ArrayList<>();
    try (Load load = new Load(directory);
        Sink sink = new ZerobusSink(Load.TABLES, load.arrivalsAt("zerobus"));
        GatewayProcess gateway =
            new GatewayProcess(
                directory, Sink.settings(List.of(sink), any -> List.of()) + load.settings())) {
      gateway.with(new SlowDisk(directory).environment(Duration.ofMillis(5))).start();
      System.out.println("minute  resident  threads  descriptors      disk  after");
      long startNanos = System.nanoTime();
      for (Duration run = Duration.ZERO; run.compareTo(LENGTH) < 0; ) {
        Sink.Fault fault = sink.faults().get(usages.size() % sink.faults().size());
        Usage usage = rideOut(fault, sink, load, gateway);
        usages.add(usage);
        run = Duration.ofNanos(System.nanoTime() - startNanos);
        System.out.printf(
            "%6d %9s %8d %12d %9s  %s%n",
            run.toMinutes(),
            Sizes.format(usage.residentBytes()),
            usage.threads(),
            usage.descriptors(),
            Sizes.format(usage.diskBytes()),
            fault.name());
      }
      load.finish();
      gateway.awaitDrained();
      SenderOutcomes.Figures total = load.total("zerobus");
      System.out.println(total + ", peak resident " + Sizes.format(gateway.peakResidentBytes()));
      assertThat(total.lost()).isZero();
    }
    assertFlat(usages, "resident bytes", Usage::residentBytes, 16 * Sizes.MB);
    assertFlat(usages, "threads", Usage::threads, 2);
    assertFlat(usages, "descriptors", Usage::descriptors, 8);
    // The log fills and is flushed, in steps of this size.
    assertFlat(usages, "disk bytes", Usage::diskBytes, 16 * Sizes.MB);
  }

  /** The senders connect anew each time. */
  private static Usage rideOut(Sink.Fault fault, Sink sink, Load load, GatewayProcess gateway)
      throws Exception {
    load.start(gateway);
    fault.begin().run();
    LockSupport.parkNanos(OUTAGE.toNanos());
    sink.heal();
    Await.until(
        "the gateway has caught up",
        Duration.ofSeconds(1),
        () -> gateway.count("queued") < CAUGHT_UP_RECORDS);
    LockSupport.parkNanos(CALM.toNanos());
    Usage usage =
        new Usage(
            gateway.residentBytes(),
            gateway.threads(),
            gateway.descriptors(),
            gateway.queueBytes());
    load.stop();
    return usage;
  }

  /** The most in the last third against the most in the first, which includes the warming up. */
  private static void assertFlat(
      List<Usage> usages, String what, ToLongFunction<Usage> figure, long noise) {
    int third = usages.size() / 3;
    long first = usages.stream().limit(third).mapToLong(figure).max().orElseThrow();
    long last = usages.stream().skip(usages.size() - third).mapToLong(figure).max().orElseThrow();
    assertThat(last).as(what).isLessThanOrEqualTo(first + noise);
  }
}
