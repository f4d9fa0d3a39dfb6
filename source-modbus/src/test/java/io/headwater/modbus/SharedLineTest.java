package io.headwater.modbus;

import static io.headwater.modbus.point.Area.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.config.ConfigException;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.Limits;
import io.headwater.core.route.Router;
import io.headwater.core.status.ConnectorStatus.State;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestConfig;
import io.headwater.modbus.poll.Line;
import io.headwater.modbus.poll.Lines;
import io.headwater.modbus.poll.Poller;
import io.headwater.modbus.testing.PymodbusServer.Request;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Several sources on one line, with its real thread and the real clock. */
@Tag("slow")
class SharedLineTest {
  @RegisterExtension static final Plant PLANT = new Plant();

  private final MemoryFixture store = new MemoryFixture();
  private final Router router =
      new Router(TestConfig.routes("match: 'modbus/{name}', table: 'main.iot.{name}'"), null);
  private final Ingest ingest = store.ingest(router, Limits.DEFAULTS);
  private final Lines lines = new Lines(MachineClock.system());
  private final List<ModbusConnector> running = new ArrayList<>();

  @AfterEach
  void stop() {
    running.forEach(source -> source.undeploy(null));
    running.forEach(source -> source.line().link().close());
    store.close();
  }

  @ParameterizedTest
  @EnumSource
  void aSilentUnitIsBackedOffWhileTheOthersContinue(Wire wire) throws Exception {
    PLANT.server.set(1, HOLDING, 0, 11);
    PLANT.server.set(3, HOLDING, 0, 33);
    ModbusConnector first = start(wire, 1, "20s");
    ModbusConnector silent = start(wire, 2, "100ms");
    ModbusConnector third = start(wire, 3, "20s");
    Await.until(
        "both have polled", () -> first.status().stored() >= 20 && third.status().stored() >= 20);

    List<Request> requests = PLANT.server.takeRequests();
    assertThat(requests.stream().filter(request -> request.unit() == 2).count()).isBetween(1L, 12L);
    assertThat(store.payloads("main.iot.unit1")).allMatch(row -> row.endsWith(",\"a\":11}"));
    assertThat(store.payloads("main.iot.unit3")).allMatch(row -> row.endsWith(",\"a\":33}"));
    assertThat(silent.status().state()).isEqualTo(State.DISCONNECTED);
    assertThat(silent.status().lastError()).isEqualTo("unit 2 did not answer in 100 ms");
    assertThat(silent.status().stored()).isZero();
    assertThat(first.status().connections()).isOne();

    PLANT.server.set(2, HOLDING, 0, 22);
    Await.until("the silent unit is read", () -> silent.status().stored() > 0);
    assertThat(store.payloads("main.iot.unit2")).allMatch(row -> row.endsWith(",\"a\":22}"));
  }

  @Test
  void silentUnitsDoNotTakeTheirTimeoutsInARow() throws Exception {
    PLANT.server.set(1, HOLDING, 0, 11);
    ModbusConnector healthy = start(Wire.TCP, 1, "20s");
    List<ModbusConnector> silent = new ArrayList<>();
    for (int unit = 2; unit <= 5; unit++) {
      silent.add(start(Wire.TCP, unit, "300ms", "40ms"));
    }
    Await.until("all have failed", () -> silent.stream().allMatch(one -> one.status().gaps() > 0));
    long stored = healthy.status().stored();
    Await.until("the server has caught up", () -> healthy.status().stored() > stored + 2);
    PLANT.server.takeRequests();

    StringBuilder units = new StringBuilder();
    Await.until(
        "each is tried again",
        () -> {
          PLANT.server.takeRequests().forEach(request -> units.append(request.unit()));
          return units.chars().distinct().count() == 5;
        });
    assertThat(units).doesNotContainPattern("[2-5]{2}");
  }

  @Test
  void unitsBehindOneGatewayShareAConnectionThatTheLastToStopCloses() throws Exception {
    PLANT.server.set(1, HOLDING, 0, 11);
    PLANT.server.set(2, HOLDING, 0, 22);
    ModbusConnector first = start(Wire.TCP, 1, "20s");
    ModbusConnector second = start(Wire.TCP, 2, "20s");
    Await.until("both have polled", () -> first.status().stored() * second.status().stored() > 0);
    assertThat(PLANT.server.connections()).isOne();

    first.undeploy(null);
    long stored = second.status().stored();
    Await.until("the other goes on", () -> second.status().stored() > stored + 2);
    second.undeploy(null);
    Await.until("the connection is closed", () -> PLANT.server.connections() == 0);
  }

  private ModbusConnector start(Wire wire, int unit, String timeout) throws ConfigException {
    return start(wire, unit, "10ms", timeout);
  }

  private ModbusConnector start(Wire wire, int unit, String every, String timeout)
      throws ConfigException {
    String yaml =
        "sources: {unit%d: {type: modbus, url: '%s', unit: %1$d, every: %s, timeout: %s, points:"
            + " {a: {holding: 0}}}}";
    ModbusConfig config =
        Sources.read(yaml.formatted(unit, wire.url(PLANT.server), every, timeout)).get(0);
    Line line = lines.at(config.endpoint());
    Poller poller = new Poller(config, config.polling(), line.link(), ingest, System.nanoTime());
    ModbusConnector source = new ModbusConnector(line, poller);
    running.add(source);
    source.deploy(null);
    return source;
  }
}
