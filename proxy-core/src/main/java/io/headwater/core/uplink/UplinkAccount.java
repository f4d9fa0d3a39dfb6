package io.headwater.core.uplink;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Receipt;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import io.headwater.core.queue.TableProgress;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** One destination's meter and budget. Thread-safe; only the constructor blocks. */
public final class UplinkAccount implements UplinkMeter {
  private static final String NAMESPACE = "uplink";

  private final String destination;
  private final RecordQueue queue;
  private final MachineClock machine;
  private final AtomicLong unbookedBytes = new AtomicLong();
  private final SaveSchedule saves = new SaveSchedule();
  private volatile MonthlyBudget budget;
  private MonthLedger ledger;
  private LedgerClock clock;
  private DailyRateEstimator rate;
  private long totalBytes;

  /** Set from when the allowance runs out until it has regained an instalment. */
  private boolean isSpent;

  /** Reads the account from the queue's side state. {@code monthlyBytes} is 0 for no budget. */
  public UplinkAccount(
      String destination,
      long monthlyBytes,
      Duration flushPeriod,
      RecordQueue queue,
      MachineClock machine)
      throws IOException {
    Receipt now = machine.now();
    this.destination = destination;
    this.queue = queue;
    this.machine = machine;
    this.budget = new MonthlyBudget(monthlyBytes);
    this.ledger = new MonthLedger(Math.max(0, now.wallMicros()));
    this.clock = new LedgerClock(now.bootId(), now.monotonicMicros());
    this.rate = new DailyRateEstimator(flushPeriod, counts());
    SideState.readEach(
        NAMESPACE,
        queue.state(NAMESPACE),
        (key, stored) -> {
          if (key.equals(queue.destinationKey(destination))) {
            restore(new ByteReader(stored));
          }
        });
  }

  @Override
  public void add(long bytes) {
    unbookedBytes.addAndGet(bytes);
  }

  /** Sets the budget, or 0 for none. The month's spent bytes count against the new budget. */
  public synchronized void setBudget(long monthlyBytes) {
    if (monthlyBytes != budget.monthlyBytes()) {
      budget = new MonthlyBudget(monthlyBytes);
      isSpent = false;
    }
  }

  public boolean hasBudget() {
    return budget.isSet();
  }

  /** The bytes that may be spent now: 0 from {@link #markSpent} until an instalment builds up. */
  public synchronized long availableBytes() {
    update();
    return isSpent ? 0 : Math.max(0, ledger.balance(budget));
  }

  /** The fewest bytes that are worth the set-up of a stream, for a table with a backlog. */
  public long instalmentBytes() {
    return budget.instalmentBytes();
  }

  /** Notes that records wait, and that the available bytes are too few to start sending. */
  public synchronized void markSpent() {
    isSpent = true;
  }

  public synchronized UplinkUsage usage() {
    update();
    OptionalLong bytesADay = rate.bytesADay();
    double daysLeft = (double) ledger.leftMicros() / DailyRateEstimator.DAY_MICROS;
    long forecast = ledger.bytes() + (long) (bytesADay.orElse(0) * daysLeft);
    return new UplinkUsage(
        totalBytes,
        clock.knowsTheDate() ? ledger.month() : null,
        ledger.bytes(),
        // The waiting records will use all the bytes that the budget allows.
        isSpent ? Math.max(forecast, ledger.allowanceAtEnd(budget)) : forecast,
        isSpent || bytesADay.isPresent(),
        budget.monthlyBytes(),
        Math.max(0, ledger.balance(budget)),
        Duration.of(isSpent ? ledger.microsUntilInstalment(budget) : 0, ChronoUnit.MICROS));
  }

  /** Follows the clock, and saves the account if that is due. Call it about twice a second. */
  public synchronized void runOnce() {
    update();
    rate.endPeriodIfDue(this::counts);
    // Unless time is saved, a machine with no synced clock and many power cuts would earn nothing.
    boolean keepsTime = isSpent && machine.now().clock() != Receipt.ClockState.SYNCED;
    if (saves.isDue(keepsTime)) {
      save();
    }
  }

  /** Saves the account, unless it has never counted a byte. */
  public synchronized void save() {
    update();
    saves.saved();
    if (totalBytes == 0) {
      return;
    }
    ByteWriter out = new ByteWriter(256).varint(totalBytes).varint(isSpent ? 1 : 0);
    ledger.write(out);
    clock.write(out);
    rate.write(out);
    Change change =
        new Change.SetState(NAMESPACE, queue.destinationKey(destination), out.toArray());
    queue
        .write(List.of(change))
        .exceptionally(
            refused -> {
              saves.requestSave();
              return RecordQueue.NO_SEQUENCE;
            });
  }

  private synchronized void restore(ByteReader in) {
    long storedBytes = in.varint();
    boolean wasSpent = in.varint() == 1;
    MonthLedger storedLedger = MonthLedger.read(in);
    LedgerClock storedClock = LedgerClock.read(in);
    rate = DailyRateEstimator.read(in);
    clock = storedClock;
    ledger = storedLedger;
    totalBytes = storedBytes;
    isSpent = wasSpent;
  }

  private void update() {
    long bytes = unbookedBytes.getAndSet(0);
    totalBytes += bytes;
    ledger.spend(bytes);
    LedgerClock.Step step = clock.advance(machine.now(), ledger, budget);
    rate.add(bytes, step.runMicros(), step.offMicros());
    saves.add(bytes, step.runMicros());
    if (step.needsSave()) {
      saves.requestSave();
    }
    isSpent &= budget.isSet() && ledger.balance(budget) < budget.instalmentBytes();
  }

  private RecordCounts counts() {
    return queue.progress(destination).stream()
        .map(TableProgress::counts)
        .reduce(RecordCounts.ZERO, RecordCounts::plus);
  }
}
