package io.headwater.system.zerobus;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.cli.Commands;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.CountingProxy;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import io.vertx.grpc.common.GrpcStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the operator of a metered gateway sees. */
class MeteredGatewayTest {
  private static final String TABLE = "main.iot.readings";
  private static final String COLUMNS = "id BIGINT NOT NULL, name STRING";
  private static final String SDK_LIBRARY = "libzerobus";

  @TempDir Path directory;

  @Test
  void takesANewSecretButNoNewLinkAndShowsEachSwitchOnce() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.startTls(directory);
        CountingProxy proxy = standIn.proxy();
        GatewayProcess gateway =
            new GatewayProcess(
                directory, settings(standIn).replace(ZerobusStandIn.CLIENT_SECRET, "old"))) {
      standIn.table(TABLE, COLUMNS + ", rest VARIANT RESCUE");
      gateway.with(standIn.environment()).with(proxy.environment());
      gateway.with(GatewayProcess.SHORT_LIVED).start().post(TABLE, "{\"id\":1}").join();
      Await.until("the secret is refused", () -> table(gateway).has("problem"));
      gateway.configure(settings(standIn).replace("link: metered", "link: fast"));
      assertThat(run(gateway, "reload")).contains("need a restart: the destinations' link");
      gateway.awaitDrained();
      assertThat(table(gateway).required("way").asText()).isEqualTo("arrow");
      assertThat(libraries(gateway)).doesNotContain(SDK_LIBRARY);

      for (String record : new String[] {"{\"id\":2,\"extra\":1}", "{\"id\":3}"}) {
        gateway.post(TABLE, record).join();
        gateway.awaitDrained();
      }
      assertThat(standIn.rows(TABLE)).map(StoredRow::isArrow).containsExactly(true, false, false);
      assertThat(libraries(gateway)).contains(SDK_LIBRARY);
      assertThat(table(gateway).required("way_reason").asText()).contains("'extra'");
      assertThat(run(gateway, "status")).contains(TABLE + " goes as json: ");
      assertThat(gateway.program().output()).containsOnlyOnce("changes its way");
      assertThat(proxy.targetsReached())
          .filteredOn(standIn.endpoint().getAuthority()::equals)
          .hasSize(2);
    }
  }

  @Test
  void checkSaysWhichWayItsRowWent() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, COLUMNS);
        GatewayProcess gateway = new GatewayProcess(directory, settings(standIn))) {
      assertThat(run(gateway, "check", "--write", TABLE, "{\"id\":1}"))
          .contains("is acknowledged", "arrow: the link is metered");
      standIn.refuseArrow(GrpcStatus.UNIMPLEMENTED, "No Flight here");
      assertThat(run(gateway, "check", "--write", TABLE, "{\"id\":2}"))
          .contains("is acknowledged", "json: ", "No Flight here");
      assertThat(standIn.rows(TABLE)).map(StoredRow::isArrow).containsExactly(true, false);
    }
  }

  private static String settings(ZerobusStandIn standIn) {
    return GatewayProcess.zerobus(standIn, "link: metered", "flush_period: 10ms");
  }

  private static String run(GatewayProcess gateway, String... arguments) {
    return Commands.run(
        Stream.concat(Stream.of(arguments), Stream.of("--config", gateway.configFile().toString()))
            .toArray(String[]::new));
  }

  private static JsonNode table(GatewayProcess gateway) {
    return gateway.status().required("tables").path(0);
  }

  private static String libraries(GatewayProcess gateway) throws IOException {
    return Files.readString(Path.of("/proc", gateway.program().process().pid() + "", "maps"));
  }
}
