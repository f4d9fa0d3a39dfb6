package io.headwater.core.format.influx;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.format.influx.LineScanner.Pair;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes a record of each line of one payload: the time, then the tags, then the fields. */
final class LineDecoder {
  private final LineScanner line;
  private final DecodeLimit limit;
  private final LineTimes times;
  private final String measurementColumn;

  private LineDecoder(byte[] utf8, Payload payload) throws Refusal {
    InfluxOptions options = payload.options().find(InfluxOptions.class).orElse(InfluxOptions.NONE);
    this.line = new LineScanner(utf8);
    this.limit = payload.limit();
    this.times = new LineTimes(statedPrecision(payload, options), options.precision());
    this.measurementColumn = options.measurementColumn();
  }

  static PayloadRecords read(Payload payload) throws Refusal {
    byte[] utf8 = TextEncoding.toUtf8(payload);
    TextEncoding.requireUtf8(utf8);
    return new LineDecoder(utf8, payload).readAll();
  }

  /** The precision in a header, a user property or a query's parameter of that name. */
  private static @Nullable Precision statedPrecision(Payload payload, InfluxOptions route)
      throws Refusal {
    for (Header header : payload.envelope().headers()) {
      try {
        if (header.name().equalsIgnoreCase(InfluxOptions.PRECISION)) {
          return Precision.parse(header.text());
        }
      } catch (IllegalArgumentException unknown) {
        if (route.precision() == null) {
          throw Refusal.undecodable(
              "the header precision is unknown: "
                  + unknown.getMessage()
                  + ", or set it in a route");
        }
      }
    }
    return null;
  }

  private PayloadRecords readAll() throws Refusal {
    RecordBuffer records = new RecordBuffer(limit);
    while (line.next()) {
      try {
        records.add(record());
      } catch (Refusal why) {
        throw new Refusal(why.kind(), line.place() + why.reason());
      }
    }
    records.addSkipped(line.comments());
    return records;
  }

  private JsonSlice record() throws Refusal {
    String fault = line.fault();
    if (fault != null) {
      throw Refusal.undecodable(fault);
    }
    limit.requireFits("the line", line.length());
    JsonObjectWriter row = new JsonObjectWriter();
    String time = line.time();
    row.add(
        InfluxFormat.TIME,
        time.isEmpty() ? JsonSlice.NULL : JsonSlice.ofLong(times.toMicros(time)));
    if (!measurementColumn.isEmpty()) {
      row.addText(measurementColumn, new String(line.measurement(), UTF_8));
    }

    // Destinations compare columns' names in any letter case.
    List<String> fieldColumns = new ArrayList<>(line.fields().size());
    Set<String> ofFields = new HashSet<>();
    for (Pair field : line.fields()) {
      String name = line.name(field.key());
      fieldColumns.add(isReserved(name) ? name + "_field" : name);
      ofFields.add(name.toLowerCase(Locale.ROOT));
    }
    Set<String> used = new HashSet<>(Set.of(measurementColumn));
    for (Pair tag : line.tags()) {
      String name = line.name(tag.key());
      boolean isTaken = isReserved(name) || ofFields.contains(name.toLowerCase(Locale.ROOT));
      row.add(claim(isTaken ? name + "_tag" : name, row, used), text(line.name(tag.value()), row));
    }
    for (int i = 0; i < fieldColumns.size(); i++) {
      String column = claim(fieldColumns.get(i), row, used);
      LineScanner.Span value = line.fields().get(i).value();
      row.add(
          column,
          line.isString(value)
              ? text(line.string(value), row)
              : FieldValues.toJson(column, line.text(value)));
    }
    return row.finish();
  }

  private boolean isReserved(String name) {
    return name.equalsIgnoreCase(InfluxFormat.TIME) || name.equalsIgnoreCase(measurementColumn);
  }

  private String claim(String column, JsonObjectWriter row, Set<String> used) throws Refusal {
    if (!used.add(column)) {
      throw Refusal.undecodable("the name " + Text.quote(column) + " comes twice");
    }
    limit.requireText(row.length(), column);
    return column;
  }

  private JsonSlice text(String text, JsonObjectWriter row) throws Refusal {
    limit.requireText(row.length(), text);
    return JsonSlice.string(text);
  }
}
