package io.headwater.core.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Readings of fifty pumps, of which some do not fit {@link #COLUMNS}. */
public record BadRows(List<String> all, List<String> good, List<String> bad) {
  public static final String COLUMNS =
      "n BIGINT NOT NULL, pump STRING NOT NULL, day DATE, rpm INT, bar DOUBLE, note STRING";

  public enum Flaw {
    UNKNOWN_KEY,
    /** No two bad rows have the same. */
    UNKNOWN_KEYS,
    WRONG_TYPE,
    MISSING_FIELD,
    OUT_OF_RANGE,
    NO_DATE,
    /** Any of the above. */
    MIXED,
    /** Nothing in the row shows it, so only a scripted server can reject it. */
    UNSEEN
  }

  /** What a server does with the batches ahead of a bad one. */
  public enum Manner {
    ACKS,
    DROPS,
    STORES_WITHOUT_ACK
  }

  public static BadRows of(int count, Flaw flaw, IntPredicate isBad, Random random) {
    BadRows rows = new BadRows(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    IntStream.range(0, count)
        .forEach(
            n -> {
              boolean bad = isBad.test(n);
              Flaw own = flaw == Flaw.MIXED ? Flaw.values()[random.nextInt(6)] : flaw;
              String row = row(n, bad ? own : Flaw.UNSEEN, random);
              rows.all.add(row);
              (bad ? rows.bad : rows.good).add(row);
            });
    return rows;
  }

  /** One row in twenty. */
  public static IntPredicate places(boolean isFixed, Random random) {
    return n -> isFixed ? n % 20 == 7 : random.nextInt(20) == 0;
  }

  private static String row(int n, Flaw flaw, Random random) {
    String rpm =
        switch (flaw) {
          case WRONG_TYPE -> "{\"value\":" + random.nextInt(3000) + "}";
          case OUT_OF_RANGE -> String.valueOf(3_000_000_000L + random.nextInt(1_000_000_000));
          default -> String.valueOf(random.nextInt(3000));
        };
    String extra =
        switch (flaw) {
          case UNKNOWN_KEY -> ",\"firmware\":2";
          case UNKNOWN_KEYS -> ",\"debug_" + n + "\":2";
          default -> "";
        };
    return String.format(
        Locale.ROOT,
        "{\"n\":%d%s,\"day\":\"%s\",\"rpm\":%s,\"bar\":%.2f%s%s}",
        n,
        flaw == Flaw.MISSING_FIELD ? "" : ",\"pump\":\"pump-" + random.nextInt(50) + "\"",
        flaw == Flaw.NO_DATE
            ? List.of("today", "n/a", "31.02.", "").get(random.nextInt(4))
            : String.valueOf(20_000 + n / 100),
        rpm,
        10 * random.nextDouble(),
        random.nextInt(4) == 0 ? ",\"note\":\"serviced\"" : "",
        extra);
  }
}
