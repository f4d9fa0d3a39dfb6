package io.headwater.core.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.time.IsoText;
import io.headwater.core.time.RepeatedHour;
import io.headwater.core.time.TimePattern;
import io.headwater.core.time.WrittenTime;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks whether one message's records show the time of their receipt, in a repeated hour. */
final class LiveRecordScan {
  /** A message with more records is not live. */
  private static final int MAX_RECORDS = 10_000;

  private final RepeatedHour hour;
  private final @Nullable TimePattern pattern;
  private final long receivedSeconds;

  /** A hash of each record's times and other text. */
  private final Set<Long> seen = new HashSet<>();

  private boolean isAllLive = true;
  private boolean hasOldRecord;

  LiveRecordScan(RepeatedHour hour, @Nullable TimePattern pattern, long receivedSeconds) {
    this.hour = hour;
    this.pattern = pattern;
    this.receivedSeconds = receivedSeconds;
  }

  /** Whether each record shows the present, and no two are for one time and one sensor. */
  boolean isAllLive() {
    return isAllLive;
  }

  /** Whether a record has times, and none is the present. */
  boolean hasOldRecord() {
    return hasOldRecord;
  }

  void add(byte[] from, int offset, int length) {
    if (hasOldRecord) {
      return;
    }
    boolean hasTime = false;
    boolean isLive = false;
    long texts = 0;
    try (JsonParser parser = JsonParsers.CHECKED.createParser(from, offset, length)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        LocalDateTime time = token.isScalarValue() ? localTime(parser.getText().strip()) : null;
        hasTime |= time != null;
        isLive |= time != null && hour.isLiveInSecondPass(time, receivedSeconds);
        if (time != null || token == JsonToken.VALUE_STRING || token == JsonToken.FIELD_NAME) {
          texts = 1_000_003 * texts + parser.getText().hashCode();
        }
      }
    } catch (IOException notJson) {
      isLive = false;
    }
    hasOldRecord = hasTime && !isLive;
    isAllLive &= isLive && seen.size() < MAX_RECORDS && seen.add(texts);
  }

  private @Nullable LocalDateTime localTime(String text) {
    try {
      WrittenTime time = pattern == null ? null : pattern.read(text);
      time = time != null ? time : IsoText.read(text);
      return time == null || time.kind() == WrittenTime.Kind.DATE_ONLY ? null : time.local();
    } catch (DateTimeException noSuchTime) {
      return null;
    }
  }
}
