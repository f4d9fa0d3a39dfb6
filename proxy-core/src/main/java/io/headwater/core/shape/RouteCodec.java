package io.headwater.core.shape;

import io.headwater.core.decode.JsonSlice;
import io.headwater.core.decode.Scalars;
import io.headwater.core.model.ByteReader;
import io.headwater.core.model.ByteWriter;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.route.TimeRules;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a route's shape; its key is the route's pattern. After a version come texts,
 * flags and counted lists of texts, in the order of {@link #encode}. Absent text is empty.
 */
final class RouteCodec {
  private static final int VERSION = 1;

  private RouteCodec() {}

  static byte[] encode(RouteShape shape) {
    ShapeRules rules = shape.rules();
    TimeRules time = rules.time();
    ByteWriter out = new ByteWriter(128).varint(VERSION).text(shape.splitPath()).text(rules.pick());
    write(out, rules.keep());
    out.varint(rules.flatten() ? 1 : 0);
    write(out, rules.drop());
    write(out, rules.rename());
    write(out, rules.headers());
    write(out, rules.constants());
    out.text(Objects.toString(time.field(), "")).text(Objects.toString(time.unit(), ""));
    out.text(Objects.toString(time.pattern(), "")).text(Objects.toString(time.zone(), ""));
    out.varint(rules.dropUnknown() ? 1 : 0);
    write(out, rules.systemColumns().stream().map(SystemColumn::name).sorted().toList());
    return out.toArray();
  }

  /** Returns null for bytes that this version did not write. */
  static @Nullable RouteShape decode(String match, byte[] encoded) {
    try {
      ByteReader in = new ByteReader(encoded);
      if (in.varint() != VERSION) {
        return null;
      }
      String splitPath = in.text();
      ShapeRules rules =
          new ShapeRules(
              in.text(),
              readMap(in),
              in.varint() != 0,
              readList(in),
              readMap(in),
              readMap(in),
              readMap(in),
              new TimeRules(
                  read(in, text -> text),
                  read(in, TimeUnit::valueOf),
                  read(in, text -> text),
                  read(in, ZoneId::of)),
              in.varint() != 0,
              readList(in).stream().map(SystemColumn::valueOf).collect(Collectors.toSet()));
      return in.hasMore() || !rules.constants().values().stream().allMatch(RouteCodec::isScalar)
          ? null
          : new RouteShape(new SourcePattern(match), splitPath, rules);
    } catch (BufferUnderflowException
        | IllegalArgumentException
        | DateTimeException
        | UncheckedIOException e) {
      return null;
    }
  }

  /** A constant goes into rows unread, and an import may bring any bytes. */
  private static boolean isScalar(String json) {
    JsonSlice value = JsonSlice.of(json);
    return value.hasSameBytes(Scalars.typed(json))
        || value.hasSameBytes(Scalars.string(value.text()));
  }

  private static void write(ByteWriter out, List<String> texts) {
    out.varint(texts.size());
    texts.forEach(out::text);
  }

  private static void write(ByteWriter out, Map<String, String> pairs) {
    out.varint(pairs.size());
    pairs.forEach((key, value) -> out.text(key).text(value));
  }

  private static <T> @Nullable T read(ByteReader in, Function<String, T> parser) {
    String text = in.text();
    return text.isEmpty() ? null : parser.apply(text);
  }

  private static List<String> readList(ByteReader in) {
    List<String> texts = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      texts.add(in.text());
    }
    return texts;
  }

  private static Map<String, String> readMap(ByteReader in) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (int left = in.count(); left > 0; left--) {
      pairs.put(in.text(), in.text());
    }
    return pairs;
  }
}
