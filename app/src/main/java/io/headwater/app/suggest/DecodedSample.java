package io.headwater.app.suggest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.format.AlternateReadings;
import io.headwater.core.ingest.MessagePreview;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Format;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.SourcePattern;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A sample, and the records that it holds in its likeliest format.
 *
 * @param shape its fields' paths, or the kind of its bare value
 */
record DecodedSample(Sample sample, Format format, List<byte[]> records, Set<String> shape) {
  static final Sender SENDER = new Sender(Protocol.MQTT, "sample");

  private static final TableName ANY_TABLE = new TableName("any.any.any");
  private static final Pattern SPARKPLUG_SOURCE = Pattern.compile("(^|/)spBv1\\.0/");
  private static final Pattern SENML_VALUE = Pattern.compile("v|vs|vb|vd|s");
  private static final Pattern FORM = Pattern.compile("[^\\s=]+=.*");
  private static final int MAX_RECORDS = 1000;

  static DecodedSample of(Sample sample, Limits limits) {
    Format known = sample.decodedFrom();
    if (known != null) {
      return of(sample, known, List.of(sample.payload()));
    }
    for (Format format : candidates(sample)) {
      List<byte[]> records = decode(sample, format, limits);
      if (records != null
          && (format != Format.SENML || isSenml(sample, limits))
          && (format != Format.CSV || !records.isEmpty())) {
        return of(sample, format, records);
      }
    }
    return needsBirth(sample)
        ? of(sample, Format.SPARKPLUG, List.of())
        : of(sample, Format.RAW, List.of(sample.payload()));
  }

  /** Most Sparkplug data cannot be read alone, but begins with a timestamp's or a metric's tag. */
  private static boolean needsBirth(Sample sample) {
    byte[] payload = sample.payload();
    return candidates(sample).contains(Format.SPARKPLUG)
        && payload.length > 0
        && (payload[0] == 0x08 || payload[0] == 0x12);
  }

  private static DecodedSample of(Sample sample, Format format, List<byte[]> records) {
    Set<String> shape = new HashSet<>();
    if (format != Format.RAW && !records.isEmpty()) {
      SampleField.leaves(AlternateReadings.strip(records.get(0)))
          .forEach(
              field ->
                  shape.add(
                      field.path().equals("value")
                          ? "value " + field.token().isNumeric()
                          : field.path()));
    }
    return new DecodedSample(sample, format, records, shape);
  }

  /** Whether the two could be rows of one table. */
  boolean resembles(DecodedSample other) {
    long shared = shape.stream().filter(other.shape()::contains).count();
    return format == other.format()
        && (2 * shared > Math.min(shape.size(), other.shape().size())
            || shape.equals(other.shape()));
  }

  private static List<Format> candidates(Sample sample) {
    Format declared = sample.message().declaredFormat();
    if (declared != Format.JSON) {
      return List.of(declared);
    }
    if (SPARKPLUG_SOURCE.matcher(sample.source()).find()) {
      return List.of(Format.SPARKPLUG);
    }
    // Most other first bytes are also valid CBOR, of a single value.
    int majorType = sample.payload().length == 0 ? 0 : (sample.payload()[0] & 0xFF) >> 5;
    if (majorType == 4 || majorType == 5) {
      return List.of(Format.SENML, Format.CBOR);
    }
    String text = new String(sample.payload(), UTF_8).strip();
    if (text.startsWith("{") || text.startsWith("[")) {
      return List.of(Format.SENML, Format.JSON);
    }
    return List.of(Format.JSON, FORM.matcher(text).matches() ? Format.FORM : Format.CSV);
  }

  /** Any array of small objects might pass for SenML, so this looks for its own labels. */
  private static boolean isSenml(Sample sample, Limits limits) {
    List<byte[]> plain = decode(sample, Format.JSON, limits);
    if (plain == null || sample.message().declaredFormat() == Format.SENML) {
      return true;
    }
    List<String> keys =
        plain.stream()
            .flatMap(record -> SampleField.leaves(record).stream())
            .map(SampleField::path)
            .toList();
    return keys.stream().anyMatch(SENML_VALUE.asMatchPredicate())
        && keys.stream().allMatch(key -> key.matches("b[ntuvs]|bver|[nutvs]|v[sbd]|ut"));
  }

  /** Null if the payload is not in that format. */
  static @Nullable List<byte[]> decode(Sample sample, Format format, Limits limits) {
    Router router = new Router(List.of(new Route(new SourcePattern("#"), ANY_TABLE, format)), null);
    try {
      return new MessagePreview(router, limits)
          .of(SENDER, sample.message()).records().stream()
              .limit(MAX_RECORDS)
              .map(QueuedRecord::payload)
              .toList();
    } catch (Refusal otherFormat) {
      return null;
    }
  }
}
