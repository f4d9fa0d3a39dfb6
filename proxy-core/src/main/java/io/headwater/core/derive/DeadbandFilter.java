package io.headwater.core.derive;

import io.headwater.core.derive.SentValues.Kind;
import io.headwater.core.derive.SentValues.Mark;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.time.IsoText;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Passes the rows that differ enough from what was last sent for their series. A field that a row
 * lacks has not changed. In doubt it passes a row, so forgetting a series costs one row more.
 */
record DeadbandFilter(DerivedTable.Deadband rule, SeriesState state, Derivation.Output out)
    implements Derivation {

  private static final int LONGEST_TIME_BYTES = 64;

  @Override
  public void add(SourceRow row) throws UnfitException {
    SeriesState.Entry entry = state.get(row.series());
    SentValues sent = entry == null ? null : SentValues.decode(entry.value());
    Map<Long, Mark> before = sent == null ? Map.of() : sent.marks();
    // With no banded field to judge a row by, every one of its values counts.
    boolean judgesAll =
        row.fields().stream().noneMatch(one -> rule.bands().containsKey(one.name()));
    Map<Long, Mark> marks = new HashMap<>();
    boolean hasChanged = false;
    for (SourceField field : row.fields()) {
      DerivedTable.Band band = rule.bands().get(field.name());
      if (band != null || !isTime(field.value())) {
        long key = SentValues.keyOf(field.name());
        Mark mark = markOf(field, band != null);
        marks.put(key, mark);
        hasChanged |= differs(before.get(key), mark, band, judgesAll);
      }
    }
    boolean isHeartbeat = sent != null && isHeartbeat(sent, row);
    if (sent != null && !hasChanged && !isHeartbeat && !followsALateRow(sent, row)) {
      return;
    }
    // A heartbeat forgets the fields that its row lacks, so that the rows with those go next.
    if (!isHeartbeat && marks.size() + before.size() <= 2 * SourceRow.MAX_FIELDS) {
      before.forEach(marks::putIfAbsent);
    }
    long newest = sent == null ? row.micros() : Math.max(row.micros(), sent.newestMicros());
    state.put(
        row.series(), new SentValues(row.micros(), row.receivedMicros(), newest, marks).encode());
    out.addCopy(row.record());
  }

  @Override
  public void evict() {
    state.remove(state.idlest());
  }

  private static Mark markOf(SourceField field, boolean hasBand) throws UnfitException {
    JsonSlice value = field.value();
    if (hasBand && (field.isNumber() || field.isQuotedNumber())) {
      return new Mark(Kind.BANDED, field.number());
    }
    boolean isCarried = !hasBand && (field.isNumber() || value.isObject() || value.isArray());
    return Mark.hashOf(isCarried ? Kind.CARRIED : Kind.EXACT, value);
  }

  private static boolean differs(
      @Nullable Mark sent, Mark mark, DerivedTable.@Nullable Band band, boolean judgesAll) {
    if (sent == null || sent.kind() != mark.kind()) {
      return true;
    }
    if (band != null && mark.kind() == Kind.BANDED) {
      return band.isExceeded(sent.value(), mark.value());
    }
    return (judgesAll || mark.kind() == Kind.EXACT) && !sent.equals(mark);
  }

  /** Either clock will do, in either direction, since one may have stopped or jumped. */
  private boolean isHeartbeat(SentValues sent, SourceRow row) {
    Duration period = rule.atLeastEvery();
    long apart =
        Math.max(
            Math.abs(row.micros() - sent.micros()),
            Math.abs(row.receivedMicros() - sent.receivedMicros()));
    return period != null && apart >= TimeUnit.MICROSECONDS.convert(period);
  }

  /** After a late row, the values sent last are not those that a reader sees as the newest. */
  private static boolean followsALateRow(SentValues sent, SourceRow row) {
    return sent.micros() < sent.newestMicros() && row.micros() >= sent.newestMicros();
  }

  /** Whether a value is a time as text, which differs in every row. */
  private static boolean isTime(JsonSlice value) {
    try {
      return value.isString()
          && value.length() <= LONGEST_TIME_BYTES
          && IsoText.read(value.text()) != null;
    } catch (DateTimeException noSuchTime) {
      return false;
    }
  }
}
