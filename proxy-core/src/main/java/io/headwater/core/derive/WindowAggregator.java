package io.headwater.core.derive;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.model.Receipt;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Sums rows into windows, and decides when each closes. A row's time picks its window and closes no
 * other, so a wrong time harms only its own row. Deadlines are on the monotonic clock.
 *
 * <p>A key is the window's start in milliseconds, in base 36; then a space and a boot's id, if it
 * goes by a clock that was not set; then its series.
 */
final class WindowAggregator implements Derivation {
  /** How long a window waits for more rows if the gateway's clock says that it is over. */
  private static final long QUIET_MICROS = TimeUnit.SECONDS.toMicros(30);

  /** The least time between two searches for due windows, each of which visits all windows. */
  private static final long SEARCH_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final int MAX_NAME_CHARS = 250;

  private final List<String> by;
  private final long everyMicros;
  private final long graceMicros;
  private final long rowSpanMicros;
  private final SeriesState state;
  private final Derivation.Output out;
  private final MachineClock clock;
  private final Deque<String> due = new ArrayDeque<>(0);
  private long nextSearchNanos;

  WindowAggregator(
      List<String> by,
      DerivedTable.Windows rule,
      SeriesState state,
      Derivation.Output out,
      MachineClock clock) {
    this.by = by;
    this.everyMicros = TimeUnit.MICROSECONDS.convert(rule.every());
    this.graceMicros = TimeUnit.MICROSECONDS.convert(rule.grace());
    this.rowSpanMicros = TimeUnit.MICROSECONDS.convert(rule.rowSpan());
    this.state = state;
    this.out = out;
    this.clock = clock;
    this.nextSearchNanos = clock.nanos();
    // No deadline outlasts a restart, so each window waits as if its latest row had just come.
    state.forEach(
        (key, entry) ->
            setDeadline(entry, true, startOf(key), Window.decode(entry.value()).latestOffset()));
  }

  @Override
  public void add(SourceRow row) throws UnfitException {
    Map<String, BigDecimal> numbers = numbersOf(row);
    long offset = Math.floorMod(row.micros(), everyMicros);
    long start = row.micros() - offset;
    Receipt unset =
        row.isOnUnsetClock() ? receiptAt(start, row.record().envelope().receipt()) : null;
    String boot = unset == null ? "" : " " + unset.bootId();
    String key = Long.toString(start / 1000, Character.MAX_RADIX) + boot + row.series();
    SeriesState.Entry entry = state.get(key);
    Window window = entry == null ? null : Window.decode(entry.value());
    if (window != null && !window.hasRoomFor(numbers.keySet())) {
      close(key);
      window = null;
    }
    boolean isNew = window == null;
    window = window == null ? new Window(unset) : window;
    window.add(numbers, offset);
    setDeadline(state.put(key, window.encode()), isNew, start, offset);
  }

  @Override
  public void evict() {
    close(state.idlest());
  }

  @Override
  public boolean closeOne(long nowNanos) {
    if (due.isEmpty() && nowNanos - nextSearchNanos >= 0) {
      findDue(nowNanos);
    }
    for (String key = due.poll(); key != null; key = due.poll()) {
      SeriesState.Entry entry = state.get(key);
      if (entry != null && nowNanos - entry.closesNanos >= 0) {
        close(key);
        return true;
      }
    }
    return false;
  }

  private void findDue(long nowNanos) {
    List<String> found = new ArrayList<>();
    nextSearchNanos = nowNanos + TimeUnit.DAYS.toNanos(1);
    state.forEach(
        (key, entry) -> {
          if (nowNanos - entry.closesNanos >= 0) {
            found.add(key);
          } else if (entry.closesNanos - nextSearchNanos < 0) {
            nextSearchNanos = entry.closesNanos;
          }
        });
    nextSearchNanos = nowNanos + Math.max(SEARCH_PERIOD_NANOS, nextSearchNanos - nowNanos);
    // Starts have one length from 1972 to 2059, so this gives the rows in the order of time.
    Collections.sort(found);
    due.addAll(found);
  }

  /**
   * A window ends when the sender's clock reaches its end, if that clock runs on from this row. If
   * the gateway's clock gets there sooner, the row may be history, so a quiet spell ends it too.
   */
  private void setDeadline(SeriesState.Entry entry, boolean isNew, long start, long offset) {
    long nowNanos = clock.nanos();
    long byGateway = Math.max(start + everyMicros - clock.now().wallMicros(), QUIET_MICROS);
    long bySender = Math.max(0, everyMicros - offset - rowSpanMicros);
    long wanted = nowNanos + 1000 * (Math.min(bySender, byGateway) + graceMicros);
    if (isNew) {
      entry.closesNanos = wanted;
      // Otherwise a sender whose clock has stopped would keep its window open for ever.
      entry.latestCloseNanos = nowNanos + 1000 * (everyMicros + QUIET_MICROS + graceMicros);
    } else if (wanted - entry.closesNanos > 0) {
      entry.closesNanos = wanted - entry.latestCloseNanos < 0 ? wanted : entry.latestCloseNanos;
    }
    if (entry.closesNanos - nextSearchNanos < 0) {
      nextSearchNanos = entry.closesNanos;
    }
  }

  private void close(String key) {
    Window window = Window.decode(state.remove(key));
    out.addWindow(
        window.row(by, key.substring(key.indexOf('[')), startOf(key)), window.onUnsetClock());
  }

  private Map<String, BigDecimal> numbersOf(SourceRow row) throws UnfitException {
    Map<String, BigDecimal> numbers = new HashMap<>();
    for (SourceField field : row.fields()) {
      if (field.isNumber()) {
        requireUsableName(field.name());
        numbers.put(field.name(), field.number());
      }
    }
    return numbers;
  }

  private void requireUsableName(String name) throws UnfitException {
    if (name.length() > MAX_NAME_CHARS) {
      throw new UnfitException("a number's name has more than " + MAX_NAME_CHARS + " characters");
    }
    for (String column : by) {
      if (column.regionMatches(true, 0, name, 0, name.length())
          && DerivedTable.STATISTICS.contains(
              column.substring(name.length()).toLowerCase(Locale.ROOT))) {
        throw new UnfitException(
            "the number %s would give the column %s, which by has too: ignore or rename one"
                .formatted(Text.quote(name), Text.quote(column)));
      }
    }
  }

  /** The receipt of a record that came at another time, by the same clock. */
  private static Receipt receiptAt(long wallMicros, Receipt other) {
    long monotonicMicros = other.monotonicMicros() + wallMicros - other.wallMicros();
    return new Receipt(wallMicros, other.bootId(), monotonicMicros, other.clock());
  }

  private static long startOf(String key) {
    int end = 0;
    while (key.charAt(end) != ' ' && key.charAt(end) != '[') {
      end++;
    }
    return 1000 * Long.parseLong(key, 0, end, Character.MAX_RADIX);
  }
}
