package io.headwater.system.speed;

import com.databricks.zerobus.StreamConfigurationOptions;
import com.databricks.zerobus.ZerobusJsonStream;
import com.databricks.zerobus.ZerobusSdk;
import io.headwater.core.testing.Program;
import io.headwater.core.text.Sizes;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Databricks' SDK sending the rows of a file, in a process of its own. Only so can it be given a
 * proxy and a CA, and have its memory measured.
 */
final class SdkProcess {
  private static final int BATCH_ROWS = 2000;

  /** Over all its streams, which makes about 16 MB. */
  private static final int BATCHES_IN_FLIGHT = 32;

  private SdkProcess() {}

  /** Sends every row to each of so many tables, and returns its peak resident bytes. */
  static long send(
      Path scratch,
      ZerobusStandIn standIn,
      Map<String, String> environment,
      List<String> rows,
      int tables)
      throws IOException {
    List<String> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-Xms48m",
            "-Xmn24m",
            "-cp",
            System.getProperty("java.class.path"),
            SdkProcess.class.getName(),
            standIn.endpoint().toString(),
            standIn.workspaceUrl().toString(),
            Files.write(Files.createTempFile(scratch, "rows-", ""), rows).toString(),
            Integer.toString(tables));
    String status = new Program(scratch, environment, "", command).finish().ok();
    return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1")) * Sizes.KB;
  }

  public static void main(String[] arguments) throws Exception {
    List<String> rows = Files.readAllLines(Path.of(arguments[2]));
    int tables = Integer.parseInt(arguments[3]);
    StreamConfigurationOptions options =
        StreamConfigurationOptions.builder()
            .setMaxInflightRecords(Math.max(1, BATCHES_IN_FLIGHT / tables))
            .build();
    try (ZerobusSdk sdk = new ZerobusSdk(arguments[0], arguments[1])) {
      List<ZerobusJsonStream> streams = new ArrayList<>();
      for (int table = 0; table < tables; table++) {
        streams.add(
            sdk.createJsonStream(
                    BenchmarkGateway.table(table),
                    ZerobusStandIn.CLIENT_ID,
                    ZerobusStandIn.CLIENT_SECRET,
                    options)
                .join());
      }
      for (int from = 0; from < rows.size(); from += BATCH_ROWS) {
        for (ZerobusJsonStream stream : streams) {
          stream.ingestRecordsOffset(rows.subList(from, Math.min(rows.size(), from + BATCH_ROWS)));
        }
      }
      for (ZerobusJsonStream stream : streams) {
        stream.close();
      }
    }
    System.out.println(Files.readString(Path.of("/proc/self/status")));
    // The library's threads would keep the JVM alive.
    System.exit(0);
  }
}
