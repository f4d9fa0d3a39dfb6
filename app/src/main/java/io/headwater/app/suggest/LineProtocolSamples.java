package io.headwater.app.suggest;

import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.influx.InfluxFormat;
import io.headwater.core.format.influx.InfluxOptions;
import io.headwater.core.format.influx.LineScanner;
import io.headwater.core.format.influx.Precision;
import io.headwater.core.route.SourcePattern;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the route keys that samples of line protocol need. */
final class LineProtocolSamples {
  /** The sources of InfluxDB's paths. Each measurement has its own fields, and so its own table. */
  static final SourcePattern SOURCES = new SourcePattern(InfluxFormat.SOURCE_ROOT + "/+/+");

  private LineProtocolSamples() {}

  /** Keeps the measurement unless the match does, and states a precision that the times show. */
  static FormatOptions options(SourcePattern match, List<DecodedSample> samples) {
    boolean keepsMeasurement = SOURCES.matches(match.text()) && !match.text().matches(".*/[+#]");
    Precision precision =
        samples.stream()
            .filter(decoded -> decoded.records().isEmpty())
            .map(decoded -> precisionOf(decoded.sample().payload()))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    InfluxOptions options = new InfluxOptions(precision, keepsMeasurement ? "" : "measurement");
    return new FormatOptions(true, "", null, List.of(options));
  }

  private static @Nullable Precision precisionOf(byte[] payload) {
    for (LineScanner line = new LineScanner(payload); line.next(); ) {
      if (line.isWellFormed() && line.time().matches("\\d{1,18}")) {
        return Precision.plausibleFor(Long.parseLong(line.time()));
      }
    }
    return null;
  }
}
