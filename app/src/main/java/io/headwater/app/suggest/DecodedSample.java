package io.headwater.app.suggest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.PayloadFormat.Resemblance;
import io.headwater.core.format.csv.CsvFormat;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.route.TableTemplate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A sample, and the records that it holds in its likeliest format.
 *
 * @param shape its fields' paths, or the kind of its bare value
 */
record DecodedSample(
    SampledMessage sample, PayloadFormat format, List<byte[]> records, Set<String> shape) {

  private static final TableTemplate ANY_TABLE = new TableTemplate("any.any.any");
  private static final int MAX_RECORDS = 1000;

  /**
   * Several lines that are not JSON or XML, with no control character, in any charset of single
   * bytes.
   */
  private static final Pattern LINES =
      Pattern.compile("(?!\\s*+[{\\[<])[\\t -\\xff]*+[\\r\\n]++[\\t\\r\\n -\\xff]++");

  static DecodedSample of(SampledMessage sample, Limits limits) {
    PayloadFormat known = sample.decodedFrom();
    if (known != null) {
      return of(sample, known, List.of(sample.payload()));
    }
    for (PayloadFormat format : candidates(sample)) {
      List<byte[]> records = decode(sample, ReadRules.of(format), limits);
      if (records != null) {
        return of(sample, format, records);
      } else if (format.resemblance(sample.source(), sample.payload()) == Resemblance.CERTAIN) {
        return of(sample, format, List.of());
      }
    }
    return of(sample, RawFormat.RAW, List.of(sample.payload()));
  }

  /** The formats to try, the likeliest first. */
  private static List<PayloadFormat> candidates(SampledMessage sample) {
    PayloadFormat declared = sample.message().declaredFormat();
    if (declared != JsonFormat.JSON) {
      return List.of(declared);
    }
    Map<Resemblance, List<PayloadFormat>> found = new TreeMap<>(Comparator.reverseOrder());
    for (PayloadFormat format : Formats.BUILT_IN.all()) {
      Resemblance resemblance = format.resemblance(sample.source(), sample.payload());
      if (resemblance.compareTo(Resemblance.SOURCE) >= 0) {
        return List.of(format);
      } else if (resemblance != Resemblance.NONE) {
        found.computeIfAbsent(resemblance, first -> new ArrayList<>()).add(format);
      }
    }
    if (found.containsKey(Resemblance.SYNTAX)) {
      found.keySet().removeIf(weaker -> weaker.compareTo(Resemblance.SYNTAX) < 0);
    }
    return found.values().stream().flatMap(List::stream).toList();
  }

  private static DecodedSample of(
      SampledMessage sample, PayloadFormat format, List<byte[]> records) {
    Set<String> shape = new HashSet<>();
    if (!format.isRaw() && !records.isEmpty()) {
      for (SampleField field : SampleField.leaves(AlternateReadings.strip(records.get(0)))) {
        shape.add(
            field.path().equals("value") ? "value " + field.token().isNumeric() : field.path());
      }
    }
    return new DecodedSample(sample, format, records, shape);
  }

  /** Whether this sample and another could be rows of one table. */
  boolean resembles(DecodedSample other) {
    long shared = shape.stream().filter(other.shape()::contains).count();
    return format == other.format()
        && (2 * shared > Math.min(shape.size(), other.shape().size())
            || shape.equals(other.shape()));
  }

  /** Decodes a sample's records, or returns null if its payload is not in that format. */
  static @Nullable List<byte[]> decode(SampledMessage sample, ReadRules reading, Limits limits) {
    try {
      List<QueuedRecord> records = read(sample, reading, limits);
      return records.stream().limit(MAX_RECORDS).map(QueuedRecord::payload).toList();
    } catch (Refusal otherFormat) {
      return null;
    }
  }

  /** Why the likeliest format refused the sample, or null if it resembles none. */
  @Nullable String whyRaw(Limits limits) {
    List<PayloadFormat> likely = candidates(sample);
    boolean hasLines = LINES.matcher(new String(sample.payload(), ISO_8859_1)).matches();
    PayloadFormat tried = likely.isEmpty() || hasLines ? CsvFormat.CSV : likely.get(0);
    try {
      if (hasLines || !likely.isEmpty()) {
        read(sample, ReadRules.of(tried), limits);
      }
      return null;
    } catch (Refusal refusal) {
      return "they cannot be read as " + tried.label() + ": " + refusal.getMessage();
    }
  }

  /** The paths of its fields, whatever their types. */
  Set<String> fields() {
    return shape.stream()
        .map(path -> path.replaceFirst("^value (true|false)$", "value"))
        .collect(Collectors.toSet());
  }

  private static List<QueuedRecord> read(SampledMessage sample, ReadRules reading, Limits limits)
      throws Refusal {
    Route any = new Route(new SourcePattern("#"), ANY_TABLE, reading, ShapeRules.NONE);
    return sample.preview(any, limits);
  }
}
