package io.headwater.core.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.decode.Decoded;
import io.headwater.core.decode.JsonParsers;
import io.headwater.core.model.Envelope;
import io.headwater.core.route.Router;
import io.headwater.core.route.TimeRules;
import io.headwater.core.time.IsoText;
import io.headwater.core.time.RepeatedHour;
import io.headwater.core.time.TimePattern;
import io.headwater.core.time.WrittenTime;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells an upload of stored readings from live ones while the clocks repeat an hour. A record that
 * shows the time of its receipt is then either new or an hour old. Only the rest of its message can
 * say which, and rows are fitted one by one, so the answer is stored with the records.
 */
final class Uploads {
  /** A message with more records counts as an upload. */
  private static final int MAX_LIVE_RECORDS = 10_000;

  private final RepeatedHour hour;
  private final @Nullable TimePattern pattern;
  private final long receivedSeconds;

  /** A hash of each record's time and other text. */
  private final Set<Long> seen = new HashSet<>();

  private boolean isUpload;

  private Uploads(RepeatedHour hour, @Nullable String pattern, long receivedSeconds) {
    this.hour = hour;
    this.pattern = pattern == null ? null : TimePattern.of(pattern);
    this.receivedSeconds = receivedSeconds;
  }

  /** Marks the records if they are an upload. Outside a repeated hour it reads none of them. */
  static Decoded mark(Decoded records, Envelope envelope, Router router) {
    if (records.count() < 2) {
      return records;
    }
    TimeRules time = router.timeRulesOf(envelope.routing().route());
    ZoneId zone = time.zone();
    RepeatedHour hour =
        zone == null ? null : RepeatedHour.inSecondPassAt(envelope.receipt().wallTime(), zone);
    if (hour != null) {
      Uploads scan =
          new Uploads(hour, time.pattern(), envelope.receipt().wallTime().getEpochSecond());
      records.forEach(
          (unused, from, offset, length) ->
              scan.isUpload = scan.isUpload || !scan.isLive(from, offset, length));
      if (scan.isUpload) {
        records.markAsUpload();
      }
    }
    return records;
  }

  /** Whether its times are all the present, and no earlier record has the same time and names. */
  private boolean isLive(byte[] from, int offset, int length) {
    boolean hasTime = false;
    long texts = 0;
    try (JsonParser parser = JsonParsers.CHECKED.createParser(from, offset, length)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        LocalDateTime time = token.isScalarValue() ? localTime(parser.getText()) : null;
        if (time != null && !hour.isLiveInSecondPass(time, receivedSeconds)) {
          return false;
        }
        hasTime |= time != null;
        if (time != null || token == JsonToken.VALUE_STRING || token == JsonToken.FIELD_NAME) {
          texts = 1_000_003 * texts + parser.getText().hashCode();
        }
      }
    } catch (IOException notJson) {
      return false;
    }
    return hasTime && seen.size() < MAX_LIVE_RECORDS && seen.add(texts);
  }

  private @Nullable LocalDateTime localTime(String text) {
    try {
      WrittenTime time = pattern == null ? null : pattern.read(text.strip());
      time = time != null ? time : IsoText.read(text.strip());
      return time == null || time.kind() == WrittenTime.Kind.DATE_ONLY ? null : time.local();
    } catch (DateTimeException noSuchTime) {
      return null;
    }
  }
}
