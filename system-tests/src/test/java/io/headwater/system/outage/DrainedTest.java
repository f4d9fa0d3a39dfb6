package io.headwater.system.outage;

import static io.headwater.system.outage.ReadingsTable.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.LoopDisk;
import io.headwater.core.text.Sizes;
import io.headwater.storage.QueueFixture;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A gateway that has delivered and trimmed all that it had. */
class DrainedTest {
  private static final int RECORDS = 50_000;

  /** Seven seconds of idleness, unless {@code -DidleSeconds} says otherwise. */
  @Test
  void writesNothingAndNeverReusesANumber(@TempDir Path directory) throws IOException {
    Duration idle = Duration.ofSeconds(Integer.getInteger("idleSeconds", 7));
    try (ZerobusStandIn standIn = ReadingsTable.standIn();
        LoopDisk disk = new LoopDisk(directory, directory.resolve("data"), 128 * Sizes.MB)) {
      try (GatewayProcess gateway =
          ReadingsTable.gateway(directory, GatewayProcess.zerobus(standIn))) {
        ReadingsTable.post(gateway.start(), TABLE, ReadingsTable.numbered(0, RECORDS));
        gateway.awaitDrained();
        Await.until("the records' files are gone", () -> recordBytes(gateway) < 32 * Sizes.KB);

        // The trim's last writes may still come, so this waits for a stretch with none.
        AtomicReference<List<String>> last = new AtomicReference<>();
        await()
            .during(idle)
            .atMost(idle.plusSeconds(10))
            .until(() -> traces(gateway), now -> now.equals(last.getAndSet(now)));
      }
      disk.cut();

      try (QueueFixture store = new QueueFixture(disk.path().resolve("queue"))) {
        assertThat(store.records(TABLE)).isEmpty();
        RecordGroup next =
            RecordGroup.of(
                new RecordId(UUID.randomUUID(), 1), QueueFixture.envelope("tank"), new byte[1]);
        assertThat(store.queue().write(List.of(new Change.Enqueue(new TableName(TABLE), next))))
            .succeedsWithin(Duration.ofSeconds(100))
            .isEqualTo(RECORDS + 1L);
      }
    }
  }

  private static long recordBytes(GatewayProcess gateway) {
    return Stream.of(gateway.dataDir().resolve("queue/db").toFile().listFiles())
        .filter(file -> file.getName().matches(".*\\.(log|sst)"))
        .mapToLong(File::length)
        .sum();
  }

  /** The process's count of bytes written, its log, and the time and size of each of its files. */
  private static List<String> traces(GatewayProcess gateway) throws IOException {
    List<String> traces = new ArrayList<>(List.of(gateway.program().output()));
    Files.readAllLines(Path.of("/proc/" + gateway.program().process().pid() + "/io")).stream()
        .filter(line -> line.startsWith("write_bytes"))
        .forEach(traces::add);
    addFiles(gateway.dataDir().toFile(), traces);
    return traces;
  }

  private static void addFiles(File file, List<String> traces) {
    traces.add(file + " " + file.lastModified() + " " + file.length());
    if (file.isDirectory()) {
      Stream.of(file.listFiles()).sorted().forEach(child -> addFiles(child, traces));
    }
  }
}
