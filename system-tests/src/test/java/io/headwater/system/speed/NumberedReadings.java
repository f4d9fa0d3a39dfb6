package io.headwater.system.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/**
 * Numbered JSON readings of about 200 bytes, and the record of which have arrived. Senders wait for
 * every ack, so all that were handed out must arrive. Any thread may call.
 */
final class NumberedReadings {
  /** The time and the id have to be converted and added, so that no row is sent as it came. */
  static final String COLUMNS =
      "n BIGINT, device STRING, site STRING, time TIMESTAMP, celsius DOUBLE, humidity INT,"
          + " pressure DOUBLE, battery DOUBLE, rssi INT, state STRING, firmware STRING,"
          + " hw_id STRING";

  /** Each reading begins with this and nine digits, which are its number. */
  static final String START = "{\"n\":1";

  private static final int DIGITS = 9;

  /** Far more than a block of the queue holds, so that compression finds no repeats. */
  static final int VARIETIES = 1 << 16;

  private static final byte[][] MIXED_FLEET = mixedFleet(VARIETIES);

  final String columns;
  private final byte[][] variety;
  private final AtomicInteger next = new AtomicInteger();
  private final LongAdder bytes = new LongAdder();
  private final BitSet arrived = new BitSet();
  private volatile long arrivals;

  /** From 2,000 devices of five kinds. */
  NumberedReadings() {
    this(COLUMNS, MIXED_FLEET);
  }

  /** The same readings, for a table with further columns. */
  NumberedReadings(String moreColumns) {
    this(COLUMNS + moreColumns, MIXED_FLEET);
  }

  NumberedReadings(String columns, byte[][] variety) {
    this.columns = columns;
    this.variety = variety;
  }

  byte[] next() {
    int number = next.getAndIncrement();
    byte[] json = variety[number % variety.length].clone();
    for (int at = START.length() + DIGITS - 1, rest = number; rest > 0; at--, rest /= 10) {
      json[at] = (byte) ('0' + rest % 10);
    }
    bytes.add(json.length);
    return json;
  }

  synchronized void arrive(String row) {
    int from = row.indexOf("\"n\":1") + START.length() - 1;
    int number = Integer.parseInt(row, from, from + DIGITS, 10);
    if (!arrived.get(number)) {
      arrived.set(number);
      arrivals++;
    }
  }

  long sent() {
    return next.get();
  }

  long sentBytes() {
    return bytes.sum();
  }

  /** Distinct records. */
  long arrived() {
    return arrivals;
  }

  long missing() {
    return sent() - arrived();
  }

  private static byte[][] mixedFleet(int count) {
    Random random = new Random(1);
    List<String> kinds = List.of("pump", "valve", "chiller", "tank", "meter");
    List<String> sites = List.of("north", "harbour", "mill", "depot");
    List<String> states = List.of("running", "idle", "starting", "stopped");
    Instant time = Instant.parse("2026-03-01T10:00:00.001Z");
    byte[][] readings = new byte[count][];
    for (int i = 0; i < count; i++) {
      time = time.plusMillis(2L * random.nextInt(20));
      int device = random.nextInt(2000);
      readings[i] =
          String.format(
                  Locale.ROOT,
                  "%s000000000,\"device\":\"%s-%04d\",\"site\":\"%s-%d\",\"time\":\"%s\","
                      + "\"celsius\":%.2f,\"humidity\":%d,\"pressure\":%.1f,\"battery\":%.2f,"
                      + "\"rssi\":%d,\"state\":\"%s\",\"firmware\":\"2.%d.%d\"}",
                  START,
                  kinds.get(device % kinds.size()),
                  device,
                  sites.get(device % sites.size()),
                  device % 7,
                  time,
                  10 + 30 * random.nextDouble(),
                  20 + random.nextInt(70),
                  980 + 60 * random.nextDouble(),
                  3 + random.nextDouble(),
                  -40 - random.nextInt(55),
                  states.get(random.nextInt(states.size())),
                  device % 6,
                  device % 11)
              .getBytes(UTF_8);
    }
    return readings;
  }
}
