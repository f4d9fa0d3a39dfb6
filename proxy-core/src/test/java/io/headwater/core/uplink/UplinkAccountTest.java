package io.headwater.core.uplink;

import static io.headwater.core.testing.TestQueue.DESTINATION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.headwater.core.model.Receipt.ClockState;
import io.headwater.core.queue.Change;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The account over simulated months, with clocks that go wrong. */
class UplinkAccountTest {
  private static final long BUDGET = 300L * Sizes.MB;
  private static final long DAY = BUDGET / 30;
  private static final Duration YEARS = Duration.ofDays(3000);

  private final SimulatedClock machine = new SimulatedClock(Instant.parse("2027-04-01T00:00:00Z"));
  private final MemoryFixture store = new MemoryFixture();
  private UplinkAccount account;
  private int saves;

  @BeforeEach
  void open() throws IOException {

    store
        .queue()
        .extendWrites(
            changes -> {
              saves += changes.stream().anyMatch(Change.SetState.class::isInstance) ? 1 : 0;
              return changes;
            });
    start();
  }

  @Test
  void aDaysShareComesAtOnceTheRestEvenlyAndSavingsEndWithTheMonth() {
    assertThat(spendAll()).isEqualTo(DAY);
    machine.advance(Duration.ofDays(15));
    assertThat(account.availableBytes()).isEqualTo((BUDGET - DAY) / 2);

    machine.advance(Duration.ofDays(15));
    assertThat(account.usage().month()).isEqualTo(YearMonth.of(2027, 5));
    assertThat(account.usage().monthBytes()).isZero();
    assertThat(account.usage().totalBytes()).isEqualTo(DAY);
    assertThat(account.availableBytes()).isEqualTo(DAY);
  }

  @Test
  void aSpentBudgetSaysWhenItReturnsAndThenGivesAnInstalment() {
    spendAll();
    Duration wait = account.usage().untilResumed();
    assertThat(wait).isBetween(Duration.ofMinutes(37), Duration.ofMinutes(38));
    assertThat(account.usage().forecastBytes()).isEqualTo(BUDGET);

    machine.advance(wait.minusSeconds(1));
    assertThat(account.availableBytes()).isZero();
    machine.advance(Duration.ofSeconds(2));
    assertThat(account.availableBytes()).isGreaterThanOrEqualTo(256 * Sizes.KB);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void wrongClocksNeitherRenewNorLockIt(long seed) throws IOException {
    Random random = new Random(seed);
    Map<YearMonth, Long> byMonth = new TreeMap<>();
    while (trueMonth().isBefore(YearMonth.of(2027, 7))) {
      byMonth.merge(trueMonth(), spendAll(), Long::sum);
      switch (random.nextInt(12)) {
        case 0 -> machine.show(YEARS.plusDays(random.nextInt(99)), ClockState.SYNCED);
        case 1 -> machine.show(Duration.ofDays(random.nextInt(99) - 50), ClockState.UNKNOWN);
        case 2 -> powerCut(Duration.ofDays(-20_000), ClockState.UNSYNCED);
        case 3 -> powerCut(YEARS, ClockState.UNKNOWN);
        case 4 -> start();
        default -> machine.show(Duration.ZERO, ClockState.SYNCED);
      }
      machine.advance(Duration.ofHours(4));
      byMonth.merge(trueMonth(), spendAll(), Long::sum);
      machine.show(Duration.ZERO, ClockState.SYNCED);
    }

    byMonth.remove(trueMonth());
    assertThat(byMonth.values())
        .hasSize(3)
        .allSatisfy(bytes -> assertThat(bytes).isBetween(BUDGET - DAY, BUDGET));
  }

  @Test
  void aClockThatStaysWrongMovesTheMonthAndNotTheBalance() {
    machine.advance(Duration.ofDays(20));
    spendAll();
    machine.show(Duration.ofDays(365 + 12), ClockState.SYNCED);
    machine.advance(Duration.ofHours(23));
    assertThat(account.usage().month()).isEqualTo(YearMonth.of(2027, 4));

    machine.advance(Duration.ofHours(1));
    assertThat(account.usage().month()).isEqualTo(YearMonth.of(2028, 5));
    assertThat(account.availableBytes()).isCloseTo(DAY, withinPercentage(5));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1970-01-01T00:00:00Z", "2027-03-31T23:59:00Z", "2027-04-01T00:00:00Z"})
  void aRebootLoopWithAClockThatAlwaysBeginsAlikeEarnsItsRunningTime(Instant atBoot)
      throws IOException {
    spendAll();
    long spent = 0;
    for (int boot = 0; boot < 40; boot++) {
      boolean isUnset = atBoot.equals(Instant.EPOCH);
      powerCut(
          Duration.between(machine.trueTime(), atBoot),
          isUnset ? ClockState.UNSYNCED : ClockState.UNKNOWN);
      for (int step = 0; step < 18; step++) {
        machine.advance(Duration.ofSeconds(10));
        spent += spendAll();
      }
    }

    assertThat(spent).isBetween(DAY / 24, DAY / 12);
  }

  @Test
  void timeWithoutPowerCountsOnceTheClockIsSet() throws IOException {
    spendAll();
    machine.passWhileOff(Duration.ofDays(15));
    powerCut(Duration.ofDays(-20_000), ClockState.UNSYNCED);
    assertThat(account.availableBytes()).isZero();
    machine.show(Duration.ZERO, ClockState.SYNCED);
    assertThat(spendAll()).isEqualTo((BUDGET - DAY) / 2);

    machine.passWhileOff(Duration.ofDays(200));
    powerCut(Duration.ZERO, ClockState.SYNCED);
    assertThat(account.usage().month()).isEqualTo(trueMonth());
    assertThat(spendAll()).isEqualTo(DAY);
  }

  @Test
  void aClockThatIsFirstSetLateGivesTheMonthItsName() throws IOException {
    powerCut(Duration.ofDays(-20_000), ClockState.UNSYNCED);
    assertThat(spendAll()).isEqualTo(DAY);
    assertThat(account.usage().month()).isNull();

    machine.passWhileOff(Duration.ofDays(15));
    machine.show(Duration.ZERO, ClockState.SYNCED);
    assertThat(account.usage().month()).isEqualTo(YearMonth.of(2027, 4));
    assertThat(account.usage().monthBytes()).isEqualTo(DAY);
    assertThat(account.availableBytes()).isZero();
  }

  @Test
  void aCrashLoopOnAFullQueueLosesLittleAndAnIdleGatewayWritesNothing() throws IOException {
    account.add(DAY / 2);
    account.runOnce();
    store.fill();
    for (int life = 0; life < 10; life++) {
      start();
      trickle(20, Duration.ofSeconds(1), 2000);
    }
    start();
    assertThat(account.usage().totalBytes() - DAY / 2).isBetween(380_000L, 400_000L);

    int before = saves;
    trickle(1000, Duration.ofHours(1), 0);
    assertThat(saves).isEqualTo(before);
    trickle(8640, Duration.ofSeconds(10), 500);
    assertThat(saves - before).isBetween(144, 260);
  }

  @Test
  void theForecastLeavesOutBurstsAndFollowsAWorkingDay() {
    account.add(50 * Sizes.MB);
    assertThat(account.usage().hasForecast()).isFalse();
    trickle(60, Duration.ofSeconds(1), 100);
    long month = 100L * 86_400 * 30;
    assertThat(account.usage().forecastBytes())
        .isCloseTo(50 * Sizes.MB + month, withinPercentage(2));

    for (int day = 0; day < 6; day++) {
      trickle(48, Duration.ofMinutes(10), 300 * 600);
      trickle(96, Duration.ofMinutes(10), 0);
      account.add(day == 4 ? 100 * Sizes.MB : 0);
    }
    assertThat(account.usage().forecastBytes())
        .isCloseTo(150 * Sizes.MB + month, withinPercentage(15));
  }

  private void trickle(int steps, Duration step, long bytes) {
    for (int i = 0; i < steps; i++) {
      machine.advance(step);
      account.add(bytes);
      account.runOnce();
    }
  }

  /** What a forwarder with an endless backlog does. */
  private long spendAll() {
    long bytes = account.availableBytes();
    account.add(bytes);
    account.markSpent();
    account.runOnce();
    return bytes;
  }

  private void powerCut(Duration clockError, ClockState state) throws IOException {
    machine.reboot();
    machine.show(clockError, state);
    start();
  }

  /** Drops the account with no last save. */
  private void start() throws IOException {

    account = new UplinkAccount(DESTINATION, BUDGET, Duration.ZERO, store.queue(), machine);
    account.runOnce();
  }

  private YearMonth trueMonth() {
    return YearMonth.from(machine.trueTime().atZone(ZoneOffset.UTC));
  }
}
