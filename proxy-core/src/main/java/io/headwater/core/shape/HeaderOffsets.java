package io.headwater.core.shape;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.destination.Row;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Envelope;
import io.headwater.core.time.ZoneNames;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Finds the offsets that a CSV header states for its times, before a route renames them away. */
final class HeaderOffsets {
  private HeaderOffsets() {}

  static FitRules addTo(FitRules rules, Row row, Envelope envelope, UnaryOperator<String> column) {
    if (!envelope.routing().format().hasHeaderLine()) {
      return rules;
    }
    String text = new String(row.json(), ISO_8859_1);
    if (Stream.of("GMT", "UTC", "gmt", "utc").noneMatch(text::contains)) {
      return rules;
    }
    Map<String, ZoneOffset> offsets = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    JsonSlice.of(row.json())
        .forEach(
            (name, value) -> {
              ZoneOffset offset = ZoneNames.offsetInColumnName(name);
              if (offset != null) {
                offsets.put(column.apply(name), offset);
              }
            });
    return rules.withFieldOffsets(offsets);
  }
}
