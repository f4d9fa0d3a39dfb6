package io.headwater.core.time;

import java.util.List;
import java.util.Locale;

/** The unit of a time that is written as a number. The names are stored on disk. */
public enum EpochUnit {
  SECONDS("s", 1_000_000_000L),
  MILLISECONDS("ms", 1_000_000L),
  MICROSECONDS("us", 1_000L),
  NANOSECONDS("ns", 1L),
  /** Days since 1970. */
  UNIX_DAYS("unix_days", 86_400_000_000_000L),
  /** Days since 30 December 1899, on the wall clock. */
  SPREADSHEET_DAYS("spreadsheet_days", 86_400_000_000_000L);

  /** The units that can be guessed: a number is a time of this century in at most one. */
  public static final List<EpochUnit> GUESSABLE =
      List.of(SECONDS, MILLISECONDS, MICROSECONDS, NANOSECONDS);

  private final String label;
  private final long nanos;

  EpochUnit(String label, long nanos) {
    this.label = label;
    this.nanos = nanos;
  }

  /** Throws IllegalArgumentException, with advice, if the text names no unit. */
  public static EpochUnit parse(String text) {
    String name = text.toLowerCase(Locale.ROOT).replace('µ', 'u');
    for (EpochUnit unit : values()) {
      if (name.equals(unit.label) || name.equalsIgnoreCase(unit.name())) {
        return unit;
      }
    }
    throw new IllegalArgumentException("write one of s, ms, us, ns, unix_days, spreadsheet_days");
  }

  /** The unit's name as users see and write it. */
  public String label() {
    return label;
  }

  public long nanos() {
    return nanos;
  }

  public boolean countsDays() {
    return this == UNIX_DAYS || this == SPREADSHEET_DAYS;
  }
}
