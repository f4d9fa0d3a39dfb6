package io.headwater.system.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.ShapedLink;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The stand-in over TLS, and at the other end of a shaped link the gateway or the bare SDK. */
final class RemoteSite implements AutoCloseable {
  private static final int ROWS_IN_A_POST = 2000;

  final ShapedLink link;
  final ZerobusStandIn standIn;
  private final Arrivals arrivals = new Arrivals();
  private final Path directory;
  private final int tables;
  private @Nullable GatewayProcess gateway;
  private @Nullable Program sender;

  RemoteSite(Path scratch, ShapedLink.Shape shape, String congestionControl, int tables)
      throws IOException {
    this.tables = tables;
    directory = Files.createTempDirectory(scratch, "site-");
    link = new ShapedLink(directory, shape, congestionControl);
    standIn = ZerobusStandIn.startTls(directory);
    link.leadTo(standIn.workspaceUrl(), standIn.endpoint());
    IntStream.range(0, tables).forEach(number -> standIn.table(Pumps.table(number), Pumps.COLUMNS));
    standIn.ackDelay(Duration.ofMillis(150));
    standIn.storeUnacknowledged(true);
    standIn.checkOneRowIn(100);
    standIn.onRow(arrivals::arrive);
  }

  /** Starts a gateway that is paused, with these keys, and shares the rows among its tables. */
  void queueBacklog(long rows, Map<String, String> environment, String... keys) throws IOException {
    GatewayProcess started = new GatewayProcess(directory, GatewayProcess.zerobus(standIn, keys));
    gateway = started;
    link.putBehind(started).with(standIn.environment()).with(environment).start();
    sender = started.program();
    pause();
    Random random = new Random(1);
    int each = (int) (rows / tables);
    for (int first = 0; first < each; first += ROWS_IN_A_POST) {
      StringBuilder lines = new StringBuilder();
      for (int number = first; number < Math.min(each, first + ROWS_IN_A_POST); number++) {
        Pumps.appendFields(lines.append('{'), number, random).append("}\n");
      }
      IntStream.range(0, tables)
          .forEach(table -> assertOk(started.post(Pumps.table(table), lines.toString()).join()));
    }
  }

  void pause() throws IOException {
    command(Objects.requireNonNull(gateway), "/api/pause");
  }

  /** Resumes the gateway or, if there is none, starts the bare SDK. */
  void beginSending() throws IOException {
    if (gateway != null) {
      command(gateway, "/api/resume");
      return;
    }
    List<String> command = new ArrayList<>(List.of(link.wrapper()));
    command.addAll(BareSender.command(standIn, tables, directory));
    sender = new Program(directory, standIn.environment(), "", command);
  }

  Arrivals.Totals totals() {
    return arrivals.totals(standIn.arrowBatchBytes());
  }

  /** The gateway's reports that an ack, a stream or a schema did not come in time. */
  List<String> timeouts() {
    return log().lines().filter(line -> line.contains("problem=TIMEOUT")).toList();
  }

  String log() {
    return sender == null ? "" : sender.output();
  }

  @Override
  public void close() {
    try (link;
        standIn) {
      if (sender != null) {
        sender.close();
      }
    }
  }

  private static void command(GatewayProcess gateway, String path) throws IOException {
    String token = Files.readString(gateway.dataDir().resolve("admin.token")).strip();
    assertOk(
        GatewayProcess.send(
                HttpRequest.newBuilder(gateway.adminUrl(path))
                    .header("Authorization", "Bearer " + token)
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString("{}")))
            .join());
  }

  private static void assertOk(HttpResponse<String> response) {
    assertThat(response.statusCode()).as(response::body).isEqualTo(200);
  }
}
