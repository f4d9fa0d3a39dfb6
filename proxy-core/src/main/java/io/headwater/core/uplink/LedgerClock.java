package io.headwater.core.uplink;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Receipt;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * Moves a ledger through time. Within a boot the monotonic clock says how much has passed. The wall
 * clock says only how long the machine was off, and, if it disagrees for a day, what the date is.
 */
final class LedgerClock {
  private static final long TOLERANCE_MICROS = TimeUnit.MINUTES.toMicros(2);

  /** A clock that says that the machine was off for longer is more likely wrong. */
  private static final long LONGEST_OFF_MICROS = TimeUnit.DAYS.toMicros(62);

  private static final long PROBATION_MICROS = TimeUnit.DAYS.toMicros(1);

  /** When the ledger's date last agreed with a clock that was set. The names are stored on disk. */
  private enum Confirmed {
    NEVER,
    EARLIER_BOOT,
    THIS_BOOT
  }

  /**
   * The time that a reading of the clock added.
   *
   * @param needsSave whether the reading changed state that a restart could not work out again
   */
  record Step(long runMicros, long offMicros, boolean needsSave) {}

  private UUID bootId;
  private long monotonicMicros;
  private Confirmed confirmed = Confirmed.NEVER;
  private long disagreedMicros;

  LedgerClock(UUID bootId, long monotonicMicros) {
    this.bootId = bootId;
    this.monotonicMicros = monotonicMicros;
  }

  static LedgerClock read(ByteReader in) {
    LedgerClock clock = new LedgerClock(in.uuid(), in.signed());
    clock.confirmed = Confirmed.valueOf(in.text());
    clock.disagreedMicros = in.varint();
    return clock;
  }

  void write(ByteWriter out) {
    out.uuid(bootId).signed(monotonicMicros).text(confirmed.name()).varint(disagreedMicros);
  }

  boolean knowsTheDate() {
    return confirmed != Confirmed.NEVER;
  }

  Step advance(Receipt now, MonthLedger ledger, MonthlyBudget budget) {
    boolean isSameBoot = now.bootId().equals(bootId) && now.monotonicMicros() >= monotonicMicros;
    long runMicros = isSameBoot ? now.monotonicMicros() - monotonicMicros : 0;
    bootId = now.bootId();
    monotonicMicros = now.monotonicMicros();
    ledger.pass(runMicros);
    if (!isSameBoot && confirmed == Confirmed.THIS_BOOT) {
      confirmed = Confirmed.EARLIER_BOOT;
    }
    return now.clock() == Receipt.ClockState.UNSYNCED
        ? new Step(runMicros, 0, false)
        : compare(now, runMicros, ledger, budget);
  }

  private Step compare(Receipt now, long runMicros, MonthLedger ledger, MonthlyBudget budget) {
    long aheadMicros = now.wallMicros() - ledger.nowMicros();
    boolean mayHaveBeenOff = confirmed == Confirmed.EARLIER_BOOT && aheadMicros > 0;
    boolean needsSave = confirmed != Confirmed.THIS_BOOT;
    long offMicros = 0;
    if (mayHaveBeenOff && aheadMicros <= LONGEST_OFF_MICROS) {
      offMicros = aheadMicros;
      ledger.pass(offMicros);
    } else if (mayHaveBeenOff && now.clock() == Receipt.ClockState.SYNCED) {
      ledger.restartAt(now.wallMicros());
    } else if (Math.abs(aheadMicros) > TOLERANCE_MICROS) {
      disagreedMicros += runMicros;
      if (knowsTheDate() && disagreedMicros < PROBATION_MICROS) {
        return new Step(runMicros, 0, false);
      }
      ledger.correctTo(now.wallMicros(), budget);
      needsSave = true;
    }
    confirmed = Confirmed.THIS_BOOT;
    disagreedMicros = 0;
    return new Step(runMicros, offMicros, needsSave);
  }
}
