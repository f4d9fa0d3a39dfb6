package io.headwater.core.derive;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.EventTime;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.route.Route;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A shaped row, taken apart for one derived table.
 *
 * @param record as it is queued
 * @param series the values of the {@code by} columns, as a JSON array
 * @param micros the time of its event, or else of its receipt
 * @param isOnUnsetClock whether that time comes from the gateway's clock, which was not set
 * @param fields all but the series, the times, the ignored fields and the system columns
 */
record SourceRow(
    QueuedRecord record,
    String series,
    long micros,
    long receivedMicros,
    boolean isOnUnsetClock,
    List<SourceField> fields) {

  /** As many as a route can shape. */
  static final int MAX_FIELDS = 10_000;

  private static final int MAX_SERIES_CHARS = 1024;

  static SourceRow of(QueuedRecord record, ShapedRecord shaped, DerivedTable table, RowMaker maker)
      throws UnfitException {
    Splitter parts = new Splitter(shaped, table);
    JsonSlice json = JsonSlice.of(shaped.row().json());
    if (!json.isObject()) {
      throw new UnfitException("the row is not a JSON object");
    }
    try {
      json.forEach(parts::take);
    } catch (UncheckedIOException e) {
      throw new UnfitException("the row is not valid JSON");
    }
    parts.fillDevice(() -> maker.deviceOf(record));
    long received = shaped.record().envelope().receipt().wallMicros();
    SourceField time = parts.routesTime != null ? parts.routesTime : parts.formatsTime;
    long micros =
        time == null ? received : EventTime.read(shaped, time.name(), time.value().text());
    // Some formats and sources fill their time from the receipt, to the millisecond.
    boolean isReceipt = Math.floorDiv(micros, 1000) == Math.floorDiv(received, 1000);
    boolean isOnUnsetClock = isReceipt && shaped.clock() == ClockHistory.Quality.UNSYNCED;
    return new SourceRow(record, parts.series(), micros, received, isOnUnsetClock, parts.fields);
  }

  private static final class Splitter {
    private final Row row;
    private final @Nullable String timeField;
    private final DerivedTable table;
    private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final JsonSlice[] by;
    final List<SourceField> fields = new ArrayList<>();
    @Nullable SourceField routesTime;
    @Nullable SourceField formatsTime;

    Splitter(ShapedRecord shaped, DerivedTable table) {
      this.row = shaped.row();
      this.timeField = shaped.rules().time().field();
      this.table = table;
      this.by = new JsonSlice[table.by().size()];
      Arrays.fill(by, JsonSlice.NULL);
    }

    void take(String name, JsonSlice value) throws UnfitException {
      if (!names.add(name)) {
        throw new UnfitException(
            "two fields, one of them " + Text.quote(name) + ", differ only in letter case");
      }
      if (names.size() > MAX_FIELDS) {
        throw new UnfitException("a derived table takes rows of up to " + MAX_FIELDS + " fields");
      }
      SourceField field = new SourceField(name, value, row.alternateReadings().get(name));
      int position = indexOf(table.by(), name);
      if (position >= 0) {
        // Undo needless escapes, so that one text is one series.
        by[position] =
            value.isString() && value.hasEscape() ? JsonSlice.string(value.text()) : value;
      }
      if (name.equalsIgnoreCase(timeField)) {
        routesTime = value.isNull() ? null : field;
      } else if (row.timestampFields().contains(name)) {
        formatsTime = formatsTime != null || value.isNull() ? formatsTime : field;
      } else if (position < 0
          && indexOf(table.ignored(), name) < 0
          && SystemColumn.named(name) == null) {
        fields.add(field);
      }
    }

    /** Otherwise a source's rows, which do not name it, would share a series with all others. */
    void fillDevice(Supplier<String> device) {
      int position = indexOf(table.by(), Route.DEVICE);
      if (position >= 0 && !names.contains(Route.DEVICE)) {
        String id = device.get();
        by[position] = id.isEmpty() ? JsonSlice.NULL : JsonSlice.string(id);
      }
    }

    String series() throws UnfitException {
      StringJoiner series = new StringJoiner(",", "[", "]");
      Arrays.stream(by).forEach(value -> series.add(value.toString()));
      if (series.length() > MAX_SERIES_CHARS) {
        throw new UnfitException(
            "its by columns have more than " + MAX_SERIES_CHARS + " characters together");
      }
      return series.toString();
    }

    private static int indexOf(List<String> columns, String name) {
      for (int i = 0; i < columns.size(); i++) {
        if (columns.get(i).equalsIgnoreCase(name)) {
          return i;
        }
      }
      return -1;
    }
  }
}
