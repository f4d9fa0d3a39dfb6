package io.headwater.core.forward.pacing;

import static io.headwater.core.testing.TestQueue.DESTINATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.forward.SimulatedSite;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Priority;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.testing.FakeDestination;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.testing.TestQueue;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkAccount;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The forwarder under a monthly budget, in simulated time. */
class BudgetTest {
  private static final long BUDGET = 9L * Sizes.MB;
  private static final int SET_UP_BYTES = 10_000;
  private static final int ROW_BYTES = 2000;
  private static final String ALARM = "alarm";
  private static final String DEBUG = "debug";
  private static final List<TableName> TABLES =
      IntStream.range(0, 10).mapToObj(SimulatedSite::table).toList();

  private final SimulatedSite site =
      new SimulatedSite("match: alarm, table: main.iot.t0", "match: debug, table: main.iot.t0");
  private final SimulatedClock clock = site.clock;
  private final MemoryFixture store = site.store;
  private final ChargingCloud cloud = new ChargingCloud();
  private final Map<TableName, Integer> delivered = new HashMap<>();

  private UplinkAccount account;

  private int setUps;

  private @Nullable Problem refusal;

  @BeforeEach
  void start() {
    store.prioritize(new Priorities(Map.of(ALARM, Priority.HIGH, DEBUG, Priority.LOW), null));
    site.start(cloud, ForwardSettings.DEFAULTS);
    account = site.account;
    account.setBudget(BUDGET);
    clock.runDue();
  }

  @Test
  void tablesShareAMonthsBudgetInBatchesThatAreWorthTheirStreams() {
    TABLES.forEach(table -> send(table, 600));
    assertThat(rows()).isPositive();
    run(15 * 12, Duration.ofHours(2));
    assertThat(monthBytes()).isBetween(BUDGET * 46 / 100, BUDGET * 51 / 100);

    run(16 * 12 - 1, Duration.ofHours(2));
    assertThat(monthBytes()).isBetween(BUDGET * 96 / 100, BUDGET);
    assertThat((long) rows() * ROW_BYTES).isGreaterThan(monthBytes() * 85 / 100);
    assertThat(delivered).containsOnlyKeys(TABLES);
    assertThat(Collections.min(delivered.values())).isGreaterThan(rows() / TABLES.size() / 2);

    int before = rows();
    run(1, Duration.ofHours(2));
    assertThat(rows()).as("in the new month").isGreaterThan(before + 100);
  }

  @Test
  void heldRecordsCostNothingSayWhyAndGoWhenTheBudgetIsRaised() {
    TABLES.forEach(table -> send(table, 200));
    run(2, Duration.ofSeconds(1));
    long spent = monthBytes();
    run(120, Duration.ofMinutes(1));

    assertThat(monthBytes()).isEqualTo(spent);
    assertThat(cloud.openStreams).isEmpty();
    assertThat(site.forwarder.holds()).containsOnlyKeys(TABLES);
    assertThat(site.forwarder.holds().values())
        .allSatisfy(
            hold ->
                assertThat(hold.failure().detail())
                    .contains("monthly budget of 9MB")
                    .containsPattern("go in about 1[6-9] h"));

    account.setBudget(Sizes.GB);
    run(2, Duration.ofSeconds(1));
    assertThat(store.counts().queued()).isZero();
    assertThat(site.forwarder.holds()).isEmpty();
  }

  @Test
  void retriesEndWhenTheyHaveSpentTheAllowance() {
    refusal = Problem.UNREACHABLE;
    send(TABLES.get(0), 1);
    run(24 * 6, Duration.ofMinutes(10));

    assertThat(setUps).isGreaterThan(20);
    assertThat(monthBytes()).isLessThan(2 * BUDGET / 30);
  }

  @Test
  void normalTablesGetFourTurnsToOneOfTheLowOnes() {
    TABLES.subList(1, 10).forEach(table -> send(table, 300, DEBUG));
    run(2, Duration.ofSeconds(1));
    delivered.clear();
    send(TABLES.get(0), 2000);
    run(12 * 12, Duration.ofHours(2));

    assertThat(delivered.get(TABLES.get(0))).isBetween(rows() * 70 / 100, rows() * 90 / 100);
  }

  @Test
  void aFaultThatNeedsMendingStillShowsWhileTheBudgetHoldsItsTable() {
    refusal = Problem.TABLE;
    send(TABLES.get(0), 1);
    account.add(BUDGET / 2);
    run(60, Duration.ofMinutes(1));
    site.forwarder.setPaused(true);
    site.forwarder.setPaused(false);
    clock.runDue();

    DeliveryFailure shown = site.forwarder.holds().get(TABLES.get(0)).failure();
    assertThat(shown.problem()).isEqualTo(Problem.TABLE);
    assertThat(shown.advice()).startsWith("Mend it.").containsOnlyOnce("monthly_budget");
  }

  @Test
  void alarmsGoPastASpentBudgetAndTakeNoneOfTheirTablesBacklogAlong() {
    account.add(BUDGET / 2);
    TableName table = TABLES.get(0);
    for (int alarms = 1; alarms <= 3; alarms++) {
      send(table, 1, ALARM);
      send(table, 50);
      run(10, Duration.ofMinutes(1));
      assertThat(rows()).isEqualTo(alarms);
    }
    account.setBudget(Sizes.GB);
    run(2, Duration.ofSeconds(1));

    assertThat(rows()).isEqualTo(153);
    assertThat(store.queue().progress(DESTINATION, table).counts())
        .isEqualTo(new RecordCounts(153, 153, 0, 0, 0));
  }

  @Test
  void aFaultOfTheAlarmsShowsThoughTheBudgetHoldsTheRestOfTheirTable() {
    account.add(BUDGET / 2);
    refusal = Problem.UNREACHABLE;
    for (TableName table : TABLES) {
      send(table, 1);
      send(table, 1, ALARM);
    }
    run(30, Duration.ofSeconds(1));

    assertThat(site.forwarder.holds().values())
        .extracting(hold -> hold.failure().problem())
        .containsOnly(Problem.UNREACHABLE);
  }

  private long monthBytes() {
    return account.usage().monthBytes();
  }

  private int rows() {
    return delivered.values().stream().mapToInt(Integer::intValue).sum();
  }

  private void run(int steps, Duration step) {
    IntStream.range(0, steps).forEach(unused -> clock.advance(step));
  }

  private void send(TableName table, int records) {
    send(table, records, "");
  }

  private void send(TableName table, int records, String route) {
    Envelope envelope =
        TestQueue.envelope("pump").withRouting(new Routing("", route, JsonFormat.JSON, List.of()));
    byte[] payload = ("{\"note\":\"" + "x".repeat(ROW_BYTES - 11) + "\"}").getBytes(UTF_8);
    RecordGroup group = RecordGroup.of(new RecordId(UUID.randomUUID(), 1), envelope, payload);
    store.queue().write(Collections.nCopies(records, new Change.Enqueue(table, group))).join();
    clock.runDue();
  }

  /** Charges the account for each schema, stream and row. */
  private final class ChargingCloud extends FakeDestination {
    ChargingCloud() {
      super(/* namesRejectedRows= */ true, /* isOverUplink= */ false);
    }

    @Override
    public CompletableFuture<SchemaAnswer> schema(TableName table) {
      account.add(SET_UP_BYTES);
      return CompletableFuture.completedFuture(SchemaAnswer.REFUSED);
    }

    @Override
    public CompletableFuture<TableStream> open(TableName table) {
      setUps++;
      account.add(SET_UP_BYTES);
      return refusal == null
          ? CompletableFuture.completedFuture(new ChargingStream(table))
          : CompletableFuture.failedFuture(failure(refusal));
    }

    private final class ChargingStream extends FakeStream {
      ChargingStream(TableName table) {
        super(table);
      }

      /** As with the SDK, a batch is charged only when its ack comes. */
      @Override
      protected void received(Pending batch) {
        clock
            .awaiting(CompletableFuture.completedFuture(batch.rows()))
            .thenAccept(
                rows -> {
                  account.add(Row.bytesOf(rows));
                  delivered.merge(table, rows.size(), Integer::sum);
                  acknowledgeOldest();
                });
      }
    }
  }
}
