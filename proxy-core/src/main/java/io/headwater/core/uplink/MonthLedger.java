package io.headwater.core.uplink;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** The month's account: its date, the bytes spent, and the time that has earned allowance. */
final class MonthLedger {
  private long nowMicros;
  private long startMicros;
  private long endMicros;
  private long bytes;

  /** The time that has earned allowance: less than the month's age if counting began late. */
  private long earnedMicros;

  MonthLedger(long nowMicros) {
    setTime(nowMicros);
  }

  static MonthLedger read(ByteReader in) {
    MonthLedger ledger = new MonthLedger(in.varint());
    ledger.bytes = in.varint();
    ledger.earnedMicros = in.varint();
    return ledger;
  }

  void write(ByteWriter out) {
    out.varint(nowMicros).varint(bytes).varint(earnedMicros);
  }

  void spend(long spent) {
    bytes += spent;
  }

  /** Moves on by time that has really passed. A new month forgets both savings and debt. */
  void pass(long micros) {
    nowMicros += micros;
    earnedMicros += micros;
    if (nowMicros >= endMicros) {
      restartAt(nowMicros);
      earnedMicros = nowMicros - startMicros;
    }
  }

  /** Begins a month at this time with nothing spent or earned, as a new gateway does. */
  void restartAt(long micros) {
    setTime(micros);
    bytes = 0;
    earnedMicros = 0;
  }

  /**
   * Changes the date, and adds nothing to the balance. Time that no longer fits in the month takes
   * its share of the bytes with it, or the budget would be spent long before the month is.
   */
  void correctTo(long micros, MonthlyBudget budget) {
    long balance = balance(budget);
    long earnedBefore = earnedMicros;
    setTime(micros);
    earnedMicros = Math.min(earnedMicros, nowMicros - startMicros);
    if (earnedMicros < earnedBefore) {
      bytes =
          budget.isSet()
              ? Math.max(0, budget.allowance(shareOf(earnedMicros)) - balance)
              : (long) (bytes * ((double) earnedMicros / earnedBefore));
    }
  }

  /** The allowance so far less the bytes spent, which is negative after overspending. */
  long balance(MonthlyBudget budget) {
    return budget.allowance(shareOf(earnedMicros)) - bytes;
  }

  long allowanceAtEnd(MonthlyBudget budget) {
    return budget.allowance(shareOf(earnedMicros + leftMicros()));
  }

  /** How long until the balance is an instalment, if nothing more is spent. */
  long microsUntilInstalment(MonthlyBudget budget) {
    double missing = Math.max(0, budget.instalmentBytes() - balance(budget));
    double months = missing / Math.max(1, budget.spreadBytes());
    return Math.min(leftMicros(), (long) (months * (endMicros - startMicros)));
  }

  long nowMicros() {
    return nowMicros;
  }

  long leftMicros() {
    return endMicros - nowMicros;
  }

  long bytes() {
    return bytes;
  }

  YearMonth month() {
    return YearMonth.from(Instant.EPOCH.plus(nowMicros, ChronoUnit.MICROS).atZone(ZoneOffset.UTC));
  }

  private double shareOf(long micros) {
    return (double) micros / (endMicros - startMicros);
  }

  private void setTime(long micros) {
    nowMicros = micros;
    startMicros = startOf(month());
    endMicros = startOf(month().plusMonths(1));
  }

  private static long startOf(YearMonth month) {
    return month.atDay(1).atStartOfDay(ZoneOffset.UTC).toEpochSecond() * 1_000_000;
  }
}
