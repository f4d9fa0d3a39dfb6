package io.headwater.system.zerobus;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A gateway that is not metered pays nothing for the Arrow path. */
class NotMeteredTest {
  private static final String TABLE = "main.iot.readings";
  private static final String LATER_TABLE = "main.iot.later";
  private static final List<String> PACKAGES =
      List.of(
          " org.apache.arrow.",
          " com.google.flatbuffers.",
          " com.github.luben.zstd.",
          " io.vertx.grpc.client.",
          " io.headwater.zerobus.arrow.",
          " io.headwater.zerobus.flight.");

  /** Each Vert.x has one, and the Flight client's threads are those of a Vert.x of its own. */
  private static final String VERTX_THREAD = "vertx-blocked-t";

  /** The restart at the end shows that each of these checks can fail. */
  @Test
  void loadsNoClassAndStartsNoThreadOfIt(@TempDir Path directory) throws IOException {
    Path classes = directory.resolve("classes.log");
    try (ZerobusStandIn standIn =
            ZerobusStandIn.start().table(TABLE, "id BIGINT").table(LATER_TABLE, "id BIGINT");
        GatewayProcess gateway = new GatewayProcess(directory, GatewayProcess.zerobus(standIn))) {
      String options = "-XX:TieredStopAtLevel=1 -Xlog:class+load:file=" + classes;
      gateway.with(Map.of("HEADWATER_JAVA_OPTS", options)).start();
      deliverARow(gateway, TABLE);
      assertThat(gateway.admin("/metrics").statusCode()).isEqualTo(200);

      assertThat(PACKAGES).noneMatch(Files.readString(classes)::contains);
      assertThat(threads(gateway)).containsOnlyOnce(VERTX_THREAD);

      gateway.configure(GatewayProcess.zerobus(standIn, "link: metered", "flush_period: 10ms"));
      gateway.stop();
      gateway.start();
      deliverARow(gateway, LATER_TABLE);

      assertThat(standIn.rows(LATER_TABLE)).extracting(StoredRow::isArrow).containsExactly(true);
      assertThat(PACKAGES).allMatch(Files.readString(classes)::contains);
      assertThat(threads(gateway)).filteredOn(VERTX_THREAD::equals).hasSize(2);
    }
  }

  private static void deliverARow(GatewayProcess gateway, String table) {
    assertThat(gateway.post(table, "{\"id\":1}").join().statusCode()).isEqualTo(200);
    gateway.awaitDrained();
  }

  /** As the kernel names them, cut to 15 characters. */
  private static List<String> threads(GatewayProcess gateway) throws IOException {
    List<String> names = new ArrayList<>();
    try (Stream<Path> tasks =
        Files.list(Path.of("/proc/" + gateway.program().process().pid() + "/task"))) {
      for (Path task : tasks.toList()) {
        try {
          names.add(Files.readString(task.resolve("comm")).strip());
        } catch (IOException ended) {
          // The thread has ended since the listing.
        }
      }
    }
    return names;
  }
}
