package io.headwater.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * A small store that the release of format 1 (commit cc13216) wrote, over four runs that each ended
 * in a kill. Its destination {@code main} is paused, and {@code copy} has had all its records.
 *
 * <ul>
 *   <li>{@code main.iot.readings}: 50 cleared, then four times 100 records, {@code n} from 1 to
 *       400, with 10 for {@code copy} alone after each hundred.
 *   <li>{@code main.iot.events}: {@code k} from 1 to 80, by a route that renames it to {@code n}.
 *   <li>{@code main.iot.gone}: 7 cleared.
 *   <li>Four dead letters from the topics {@code nowhere/0} to {@code nowhere/3}.
 * </ul>
 */
public final class Format1Store {
  public static final TableName READINGS = new TableName("main.iot.readings");
  public static final TableName EVENTS = new TableName("main.iot.events");
  public static final RecordCounts COUNTS = new RecordCounts(541, 0, 480, 4, 57);

  private Format1Store() {}

  public static void unpack(Path root) throws IOException {
    Files.createDirectories(root.resolve("db"));
    try (ZipInputStream zip =
        new ZipInputStream(Format1Store.class.getResourceAsStream("/store-format-1.zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Files.copy(zip, root.resolve(entry.getName()));
      }
    }
  }

  /** Requires all that {@code main} waits for, once each and in order. */
  public static void assertWhole(SteppedQueue store) throws IOException {
    assertThat(store.counts(SteppedQueue.MAIN)).isEqualTo(COUNTS);
    assertThat(waiting(store, READINGS)).isEqualTo(numbered("n", 400));
    assertThat(waiting(store, EVENTS)).isEqualTo(numbered("k", 80));
    assertThat(store.queue().deadLetters(0, 99, Sizes.MB))
        .extracting(filed -> filed.letter().envelope().source())
        .containsExactly("nowhere/0", "nowhere/1", "nowhere/2", "nowhere/3");
    assertThat(store.queue().state("paused")).containsOnlyKeys("0");
  }

  public static List<String> numbered(String field, int last) {
    return IntStream.rangeClosed(1, last).mapToObj(n -> "{\"" + field + "\":" + n + "}").toList();
  }

  private static List<String> waiting(SteppedQueue store, TableName table) throws IOException {
    long cursor = store.progress(SteppedQueue.MAIN, table).cursor();
    String key = store.queue().destinationKey(SteppedQueue.MAIN);
    return store.queue().read(table, cursor, Integer.MAX_VALUE, Long.MAX_VALUE).stream()
        .filter(record -> record.envelope().routing().isFor(key))
        .map(record -> new String(record.payload(), UTF_8))
        .toList();
  }
}
