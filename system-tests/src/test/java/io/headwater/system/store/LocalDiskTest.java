package io.headwater.system.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.destination.type.DestinationContext.QueueView;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.LoopDisk;
import io.headwater.core.testing.Program;
import io.headwater.core.text.Sizes;
import io.headwater.local.LocalDestination;
import io.headwater.local.query.QueryRunner.QueryLimits;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The local destination on a small disk, which the queue's default quota exceeds. */
class LocalDiskTest {
  private static final String TABLE = "main.iot.readings";
  private static final long DISK_BYTES = 32L * Sizes.MB;

  @TempDir Path directory;
  private final Random random = new Random(3);
  private long sent;

  @Test
  void leavesTheQueueItsRoomAndFreesAFullDiskOnAReloadThroughAPowerCut() throws IOException {
    try (LoopDisk disk = new LoopDisk(directory, directory.resolve("data"), DISK_BYTES);
        GatewayProcess gateway = gateway("")) {
      long room = Files.getFileStore(disk.path()).getUsableSpace();
      gateway.start();
      while (!health(gateway).equals("blocked")) {
        send(gateway);
        Await.until(
            "the rows are stored or held",
            Duration.ofMillis(10),
            () -> gateway.count("queued") == 0 || health(gateway).equals("blocked"));
      }
      assertThat(allocatedBytes(gateway.dataDir())).isBetween(room / 3, room / 2 + Sizes.MB);
      assertThat(gateway.cli("status").ok())
          .contains("It deletes no row", "are kept for the queue", "set retention, or max_size: ");

      fillBytes(disk);
      Path rowCount = gateway.dataDir().resolve("local/row-count");
      byte[] before = Files.readAllBytes(rowCount);
      gateway.configure(config(", max_size: 4MB"));
      CompletableFuture<?> reload = CompletableFuture.runAsync(() -> gateway.cli("reload"));
      Await.until(
          "the deletion begins",
          Duration.ofMillis(1),
          () -> !Arrays.equals(Files.readAllBytes(rowCount), before));
      gateway.close();
      reload.join();
      disk.cut();

      gateway.start();
      Await.until("the disk is freed", () -> allocatedBytes(gateway.dataDir()) < 5 * Sizes.MB);
      gateway.awaitDrained();
      List<Long> numbers = numbers(gateway);
      long kept = numbers.get(0);
      assertThat(kept).isBetween(500L, sent - 1);
      assertThat(numbers).containsExactly(kept, sent - kept, sent - 1);
      assertThat(gateway.status().required("incidents")).isEmpty();
    }
  }

  @Test
  void aMaxSizeThatTheDiskHasNoRoomForLetsRowsFlowAndAFullDiskDeletesNone() throws IOException {
    try (LoopDisk disk = new LoopDisk(directory, directory.resolve("data"), 16L * Sizes.MB);
        LocalDestination local =
            new LocalDestination(
                disk.path().resolve("local"),
                new LocalLimits(null, 2 * Sizes.GB),
                new QueueView(5 * Sizes.GB, () -> 0, null),
                MachineClock.system(),
                QueryLimits.DEFAULTS)) {
      long room = Files.getFileStore(disk.path()).getUsableSpace();
      TableStream stream = local.open(new TableName(TABLE)).join();
      while (sent * 4000 < room) {
        stream.send(rows()).join();
      }
      assertThat(allocatedBytes(disk.path())).isBetween(room / 3, room / 2 + 2 * Sizes.MB);
      long deleted = local.maintain().join().deletedByMaxSize();
      assertThat(deleted).isPositive();

      fillBytes(disk);
      assertThatThrownBy(() -> stream.send(rows()).join()).hasMessageContaining("is full");
      assertThat(local.maintain().join().deletedByMaxSize()).isEqualTo(deleted);
    }
  }

  @Test
  void startsWithNoFreeInodeAndDeliversOnceThereIsOne() throws IOException {
    try (LoopDisk disk = new LoopDisk(directory, directory.resolve("data"), 16L * Sizes.MB);
        GatewayProcess gateway = gateway("")) {
      // The queue is elsewhere, so that it can take a record.
      Files.createSymbolicLink(
          disk.path().resolve("queue"), Files.createDirectory(directory.resolve("queue")));
      Path others = fillInodes(disk);

      gateway.start();
      send(gateway);
      Await.until("the records are held", () -> health(gateway).equals("blocked"));
      assertThat(gateway.status("destinations", "local").required("problem").asText())
          .isEqualTo("disk_space");

      Program.run(directory, "", "rm", "-r", others.toString()).ok();
      gateway.awaitDrained();
      gateway.stop();
      assertThat(numbers(gateway)).containsExactly(sent, 0L, sent - 1);
    }
  }

  private GatewayProcess gateway(String keys) throws IOException {
    return new GatewayProcess(directory, config(keys)).with(GatewayProcess.SHORT_LIVED);
  }

  private static String config(String keys) {
    return "destinations: {local: {type: local, flush_period: 0ms, max_backoff: 300ms%s}}\n"
        .formatted(keys);
  }

  private static String health(GatewayProcess gateway) {
    return gateway.status("destinations", "local").required("health").asText();
  }

  private List<String> records() {
    List<String> records = new ArrayList<>();
    for (int n = 0; n < 100; n++) {
      byte[] noise = new byte[3000];
      random.nextBytes(noise);
      records.add(
          "{\"n\":%d,\"note\":\"%s\"}"
              .formatted(sent++, Base64.getEncoder().encodeToString(noise)));
    }
    return records;
  }

  private List<Row> rows() {
    return records().stream().map(json -> new Row(json.getBytes(UTF_8), Set.of())).toList();
  }

  private void send(GatewayProcess gateway) {
    assertThat(gateway.post(TABLE, String.join("\n", records())).join().statusCode())
        .isEqualTo(200);
  }

  /** How many whole rows there are, and their lowest and highest number. */
  private static List<Long> numbers(GatewayProcess gateway) {
    String query =
        "SELECT concat_ws(' ', count(DISTINCT n), min(n), max(n)) FROM "
            + TABLE
            + " WHERE length(note) = 4000";
    return Pattern.compile("\\d+ \\d+ \\d+")
        .matcher(gateway.cli("sql", query).ok())
        .results()
        .flatMap(found -> Stream.of(found.group().split(" ")))
        .map(Long::valueOf)
        .toList();
  }

  private long allocatedBytes(Path dataDir) {
    // A file may go while du walks, which is no failure.
    String command = "du -sB1 \"$0\" 2>/dev/null | cut -f1";
    String local = dataDir.resolve("local").toString();
    return Long.parseLong(Program.run(directory, "", "sh", "-c", command, local).ok().strip());
  }

  private static void fillBytes(LoopDisk disk) {
    Path file = disk.path().resolve("other-program");
    assertThatThrownBy(
            () -> {
              try (OutputStream out = Files.newOutputStream(file)) {
                while (true) {
                  out.write(new byte[4096]);
                }
              }
            })
        .hasMessageContaining("No space left");
  }

  private static Path fillInodes(LoopDisk disk) throws IOException {
    Path others = Files.createDirectory(disk.path().resolve("other-program"));
    assertThatThrownBy(
            () -> {
              for (int file = 0; ; file++) {
                Files.createFile(others.resolve(Integer.toString(file)));
              }
            })
        .hasMessageContaining("No space left");
    return others;
  }
}
