package io.headwater.system.link;

import com.databricks.zerobus.StreamConfigurationOptions;
import com.databricks.zerobus.ZerobusException;
import com.databricks.zerobus.ZerobusJsonStream;
import com.databricks.zerobus.ZerobusSdk;
import io.headwater.core.model.RecordId;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/**
 * A process in which Databricks' SDK sends the gateway's rows until it is killed, with its own
 * timeouts and recovery. A stream that fails for good is opened again, and its rows are given up.
 */
final class BareSender {
  /** About 100 KB, as in the gateway's batches for 20 tables on a fast link. */
  private static final int BATCH_ROWS = 250;

  /** With 20 tables, enough for 100 Mbit/s and 1.2 s of round trip. */
  private static final int BATCHES_IN_FLIGHT = 12;

  private final UUID store = UUID.randomUUID();
  private final Random random = new Random(1);
  private int next;

  private BareSender() {}

  static List<String> command(ZerobusStandIn standIn, int tables, Path scratch) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xmx64m",
        "-XX:+UseSerialGC",
        "-Djava.io.tmpdir=" + scratch,
        "-cp",
        System.getProperty("java.class.path"),
        BareSender.class.getName(),
        standIn.endpoint().toString(),
        standIn.workspaceUrl().toString(),
        Integer.toString(tables));
  }

  public static void main(String[] arguments) {
    ZerobusSdk sdk = new ZerobusSdk(arguments[0], arguments[1]);
    IntStream.range(0, Integer.parseInt(arguments[2]))
        .forEach(table -> new Thread(() -> new BareSender().send(sdk, table)).start());
  }

  private void send(ZerobusSdk sdk, int table) {
    while (true) {
      try (ZerobusJsonStream stream =
          sdk.createJsonStream(
                  Pumps.table(table),
                  ZerobusStandIn.CLIENT_ID,
                  ZerobusStandIn.CLIENT_SECRET,
                  StreamConfigurationOptions.builder()
                      .setMaxInflightRecords(BATCHES_IN_FLIGHT)
                      .build())
              .join()) {
        while (true) {
          stream.ingestRecordsOffset(IntStream.range(0, BATCH_ROWS).mapToObj(i -> row()).toList());
        }
      } catch (ZerobusException | CompletionException e) {
        System.out.println(Pumps.table(table) + " failed: " + e.getMessage());
      }
    }
  }

  private String row() {
    int number = next++;
    return Pumps.appendFields(new StringBuilder("{"), number, random)
        .append(",\"hw_id\":\"")
        .append(new RecordId(store, number))
        .append("\",\"hw_store\":\"")
        .append(store)
        .append("\",\"hw_sequence\":")
        .append(number)
        .append(",\"hw_received_at\":")
        .append(System.currentTimeMillis() * 1000)
        .append(",\"hw_clock\":\"synced\",\"hw_gateway\":\"north-pumping-station\"}")
        .toString();
  }
}
