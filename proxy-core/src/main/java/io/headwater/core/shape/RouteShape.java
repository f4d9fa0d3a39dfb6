package io.headwater.core.shape;

import io.headwater.core.decode.JsonObjectWriter;
import io.headwater.core.decode.JsonSlice;
import io.headwater.core.decode.Scalars;
import io.headwater.core.decode.Utf8;
import io.headwater.core.destination.Row;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Text;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.route.TimeRules;
import io.headwater.core.time.TimePattern;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** All that one route does to a record on its way out. Immutable. */
final class RouteShape {
  private final SourcePattern match;
  private final String splitPath;
  private final ShapeRules rules;
  private final FitRules fit;
  private final boolean changesRows;
  private final String splitPathInPick;

  RouteShape(SourcePattern match, String splitPath, ShapeRules rules) {
    this.match = match;
    this.splitPath = splitPath;
    this.rules = rules;
    this.changesRows = rules.changesFields() || !splitPath.isEmpty() || !match.captures().isEmpty();
    String picked = rules.pick().isEmpty() ? "" : rules.pick() + ".";
    this.splitPathInPick = splitPath.startsWith(picked) ? splitPath.substring(picked.length()) : "";
    TimeRules time = rules.time();
    String pattern = time.pattern();
    String field = time.field();
    this.fit =
        new FitRules(
            true,
            field == null ? null : columnOf(field, rules, match),
            time.unit(),
            pattern == null ? null : TimePattern.of(pattern),
            time.zone(),
            rules.dropUnknown(),
            rules.systemColumns());
  }

  static RouteShape of(Route route) {
    return new RouteShape(route.match(), route.reading().splitPath(), route.shaping());
  }

  String splitPath() {
    return splitPath;
  }

  FitRules fit() {
    return fit;
  }

  ShapeRules rules() {
    return rules;
  }

  Shaped apply(Row row, Envelope envelope) throws UnfitException {
    if (!changesRows) {
      return new Shaped(row, fit);
    }
    JsonSlice record = JsonSlice.of(row.json());
    if (!record.isObject()) {
      throw new UnfitException("the record is not a JSON object");
    }
    Columns columns = new Columns(row);
    try {
      FieldWalk.run(rules, splitPathInPick, pick(record), columns);
      for (Map.Entry<String, String> kept : rules.keep().entrySet()) {
        JsonSlice value = record.find(kept.getKey());
        if (value != null) {
          columns.addField(kept.getValue(), kept.getKey(), value);
        }
      }
      addCaptures(envelope.source(), columns);
      addHeaders(envelope.headers(), columns);
      for (Map.Entry<String, String> constant : rules.constants().entrySet()) {
        String name = constant.getKey();
        columns.addExtra(name, "constant", name, JsonSlice.of(constant.getValue()));
      }
    } catch (IOException | UncheckedIOException e) {
      throw new UnfitException("the record is not valid JSON");
    }
    return new Shaped(columns.finish(), fit);
  }

  /** The time field may be written as it is sent, like the names in {@code rename}. */
  private static String columnOf(String field, ShapeRules rules, SourcePattern match) {
    if (match.captures().contains(field)
        || rules.constants().containsKey(field)
        || Stream.of(rules.rename(), rules.keep(), rules.headers())
            .anyMatch(step -> step.containsValue(field))) {
      return field;
    }
    String column = rules.flatten() ? FieldWalk.columnName(field) : field;
    return rules.rename().getOrDefault(field, rules.rename().getOrDefault(column, column));
  }

  private JsonSlice pick(JsonSlice record) throws UnfitException {
    if (rules.pick().isEmpty()) {
      return record;
    }
    JsonSlice picked = record.find(rules.pick());
    if (picked == null || picked.isNull()) {
      throw new UnfitException(
          "the route picks "
              + Text.quote(rules.pick())
              + ", which the record lacks; a filter on that field skips such records");
    }
    return picked.isObject() ? picked : JsonObjectWriter.wrap(picked);
  }

  private void addCaptures(String source, Columns columns) throws UnfitException {
    if (match.captures().isEmpty()) {
      return;
    }
    Map<String, String> captured = match.match(source);
    if (captured == null) {
      throw new UnfitException("the source " + Text.quote(source) + " does not match its route");
    }
    for (Map.Entry<String, String> capture : captured.entrySet()) {
      String written = "{" + capture.getKey() + "}";
      if (!rules.drop().contains(written)) {
        columns.addExtra(capture.getKey(), "capture", written, Scalars.string(capture.getValue()));
      }
    }
  }

  private void addHeaders(List<Header> headers, Columns columns) throws UnfitException {
    for (Map.Entry<String, String> wanted : rules.headers().entrySet()) {
      for (Header header : headers) {
        if (header.name().equalsIgnoreCase(wanted.getKey())) {
          if (Utf8.firstInvalid(header.value()) >= 0) {
            throw new UnfitException("the header " + Text.quote(header.name()) + " is not UTF-8");
          }
          columns.addExtra(
              wanted.getValue(), "header", header.name(), Scalars.string(header.text()));
        }
      }
    }
  }
}
