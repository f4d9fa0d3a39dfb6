package io.headwater.core.ingest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.model.Envelope;
import io.headwater.core.route.Router;
import io.headwater.core.route.TimeRules;
import io.headwater.core.route.decode.SortedMessage;
import io.headwater.core.time.IsoText;
import io.headwater.core.time.RepeatedHour;
import io.headwater.core.time.TimePattern;
import io.headwater.core.time.WrittenTime;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells an upload of stored readings from live ones while the clocks repeat an hour. A record that
 * shows the time of its receipt is then either new or an hour old. Only its neighbours can say
 * which, and rows are fitted one by one, so the answer is stored with the record. Thread-safe.
 */
final class UploadDetector {
  /** Past this many senders, the one that has been quiet longest is forgotten. */
  private static final int MAX_SENDERS = 10_000;

  /** How long after an old reading a sender's messages still belong to its upload. */
  private static final long PAUSE_SECONDS = 120;

  /** The receipt of each sender's last old reading, by a hash of its device and source. */
  private final Map<Integer, Long> uploading = new LinkedHashMap<>(16, 0.75f, true);

  /** Marks the records if they are an upload. Outside a repeated hour no record is read. */
  void mark(SortedMessage message, Router router) {
    List<SortedMessage.Part> parts = message.parts();
    if (parts.size() == 1) {
      markIfUpload(message, parts, router);
      return;
    }
    parts.stream()
        .collect(Collectors.groupingBy(part -> part.envelope().routing().route()))
        .values()
        .forEach(ofRoute -> markIfUpload(message, ofRoute, router));
  }

  /** Judges one route's records by their neighbours in the message, whichever route took those. */
  private void markIfUpload(
      SortedMessage message, List<SortedMessage.Part> ofRoute, Router router) {
    Envelope envelope = ofRoute.get(0).envelope();
    TimeRules time = router.timeRulesOf(envelope.routing().route());
    ZoneId zone = time.zone();
    if (zone == null || envelope.routing().format().isRaw() || envelope.isUpload()) {
      return;
    }
    Instant received = envelope.receipt().wallTime();
    RepeatedHour hour = RepeatedHour.inSecondPassAt(received, zone);
    if (hour != null) {
      LiveRecordScan scan = new LiveRecordScan(hour, time.pattern(), received.getEpochSecond());
      for (SortedMessage.Part part : message.parts()) {
        part.records().forEach((unused, from, offset, length) -> scan.add(from, offset, length));
      }
      int sender = List.of(envelope.sender().device(), envelope.source()).hashCode();
      if (isUploading(sender, scan.hasOldRecord, received.getEpochSecond())
          || (message.count() > 1 && !scan.isAllLive)) {
        ofRoute.forEach(part -> part.records().markAsUpload());
      }
    }
  }

  private synchronized boolean isUploading(int sender, boolean sentOldRecord, long received) {
    if (sentOldRecord) {
      uploading.put(sender, received);
      if (uploading.size() > MAX_SENDERS) {
        uploading.remove(uploading.keySet().iterator().next());
      }
    }
    Long last = uploading.get(sender);
    return last != null && Math.abs(received - last) <= PAUSE_SECONDS;
  }

  /** Checks whether one message's records show the time of their receipt, in a repeated hour. */
  private static final class LiveRecordScan {
    /** A message with more records is not live. */
    private static final int MAX_RECORDS = 10_000;

    private final RepeatedHour hour;
    private final @Nullable TimePattern pattern;
    private final long receivedSeconds;

    /** A hash of each record's times and other text. */
    private final Set<Long> seen = new HashSet<>();

    /** Whether each record shows the present, and no two are for one time and one sensor. */
    private boolean isAllLive = true;

    /** Whether a record has times, and none is the present. */
    private boolean hasOldRecord;

    LiveRecordScan(RepeatedHour hour, @Nullable TimePattern pattern, long receivedSeconds) {
      this.hour = hour;
      this.pattern = pattern;
      this.receivedSeconds = receivedSeconds;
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
}
