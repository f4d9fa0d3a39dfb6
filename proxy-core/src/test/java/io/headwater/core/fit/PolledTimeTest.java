package io.headwater.core.fit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.destination.Row;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Receipt.ClockState;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.shape.PolledRecords;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.RouteFixture;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.testing.TestConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The time of a record that the gateway read itself. */
class PolledTimeTest {
  private static final String TABLE = "main.iot.plc";

  private final SimulatedClock clock = new SimulatedClock(Instant.parse("2027-01-15T08:00:00Z"));
  private final MemoryFixture store = new MemoryFixture();
  private List<Route> routes;

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void isATimestampUnderTheNameThatItsRouteGivesIt() throws UnfitException {
    clock.advance(Duration.ofNanos(1_234_567));
    store(", rename: {time: at}", null);

    Row row = row(ClockHistory.unsaved(clock));
    assertThat(row.json()).asString(UTF_8).isEqualTo("{\"at\":1800000000001000,\"a\":1}");
    assertThat(row.timestampFields()).containsExactly("at");
  }

  @Test
  void isCorrectedOnceTheClockHasBeenSet() throws UnfitException {
    clock.show(Duration.ofSeconds(-1_800_000_000 + 5), ClockState.UNSYNCED);
    ClockHistory history = ClockHistory.unsaved(clock);
    store("", null);
    assertThat(row(history).json()).asString(UTF_8).isEqualTo("{\"time\":5000000,\"a\":1}");

    clock.advance(Duration.ofMinutes(10));
    clock.show(Duration.ZERO, ClockState.SYNCED);
    history.check();
    assertThat(row(history).json())
        .asString(UTF_8)
        .isEqualTo("{\"time\":1800000000000000,\"a\":1}");
  }

  @Test
  void isNotMadeOfAnotherPayloadThatHasTheHeader() throws UnfitException {
    store("", "{\"time\":\"noon\"}");

    Row row = row(ClockHistory.unsaved(clock));
    assertThat(row.json()).asString(UTF_8).isEqualTo("{\"time\":\"noon\"}");
    assertThat(row.timestampFields()).isEmpty();
  }

  private void store(String routeKeys, String otherPayload) {
    routes = TestConfig.routes("match: plc, table: " + TABLE + routeKeys);
    Ingest ingest =
        new Ingest(store.queue(), new Router(routes, null), Limits.DEFAULTS, WhenFull.BLOCK, clock);
    Intake intake = ingest.begin(RouteFixture.SENDER);
    JsonSlice record =
        otherPayload == null
            ? PolledRecords.begin(intake.receipt()).add("a", JsonSlice.ofLong(1)).finish()
            : JsonSlice.of(otherPayload);
    intake.add(new Message("plc", null, List.of(PolledRecords.HEADER), record.toBytes()));
    intake.commit().join();
  }

  private Row row(ClockHistory history) throws UnfitException {
    GatewayIdentity identity = new GatewayIdentity("gateway", UUID::randomUUID, Set.of());
    return new RowMaker(Shaper.of(routes), history, identity, null)
        .make(store.records(TABLE).get(0), null);
  }
}
