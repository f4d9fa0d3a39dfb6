package io.headwater.core.derive;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.format.registry.WindowFormat;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Receipt;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one series has had in one window. */
final class Window {
  /** Four columns for each stay under the local destination's limit for a row. */
  private static final int MAX_NUMBERS = 4000;

  /** Each number's stored {@link NumberSummary}, which is read only if a row has the number. */
  private final SortedMap<String, byte[]> numbers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final @Nullable Receipt onUnsetClock;
  private long count;
  private long latestOffset;

  /** {@code onUnsetClock} is its start as a receipt, if it goes by a clock that was not set. */
  Window(@Nullable Receipt onUnsetClock) {
    this.onUnsetClock = onUnsetClock;
  }

  @Nullable Receipt onUnsetClock() {
    return onUnsetClock;
  }

  /** How many microseconds after the start the latest row lies. */
  long latestOffset() {
    return latestOffset;
  }

  boolean hasRoomFor(Set<String> names) {
    long added = names.stream().filter(name -> !numbers.containsKey(name)).count();
    return added == 0 || numbers.size() + added <= MAX_NUMBERS;
  }

  void add(Map<String, BigDecimal> values, long offset) {
    count++;
    latestOffset = Math.max(latestOffset, offset);
    values.forEach(
        (name, value) -> {
          byte[] before = numbers.get(name);
          NumberSummary summary =
              before == null
                  ? NumberSummary.of(value, offset)
                  : NumberSummary.decode(before).plus(value, offset);
          numbers.put(name, summary.encode());
        });
  }

  /** The window's row. {@code series} is a JSON array with a value for each of {@code by}. */
  byte[] row(List<String> by, String series, long startMicros) {
    JsonObjectWriter row = new JsonObjectWriter();
    JsonSlice.of(series).forEach((index, value) -> row.add(by.get(Integer.parseInt(index)), value));
    row.add(WindowFormat.START, JsonSlice.ofLong(startMicros));
    row.add(DerivedTable.COUNT, JsonSlice.ofLong(count));
    numbers.forEach(
        (name, stored) -> {
          Iterator<String> values = NumberSummary.decode(stored).statistics().iterator();
          DerivedTable.STATISTICS.forEach(end -> row.add(name + end, JsonSlice.of(values.next())));
        });
    return row.finish().toBytes();
  }

  byte[] encode() {
    ByteWriter out = new ByteWriter(128).varint(onUnsetClock == null ? 0 : 1);
    if (onUnsetClock != null) {
      out.signed(onUnsetClock.wallMicros()).uuid(onUnsetClock.bootId());
      out.signed(onUnsetClock.monotonicMicros());
    }
    out.varint(count).varint(latestOffset);
    numbers.forEach((name, summary) -> out.text(name).sized(summary));
    return out.toArray();
  }

  static Window decode(byte[] stored) {
    ByteReader in = new ByteReader(stored);
    Window window =
        new Window(
            in.varint() == 0
                ? null
                : new Receipt(in.signed(), in.uuid(), in.signed(), Receipt.ClockState.UNSYNCED));
    window.count = in.varint();
    window.latestOffset = in.varint();
    while (in.hasMore()) {
      window.numbers.put(in.text(), in.sized());
    }
    return window;
  }
}
