package io.headwater.core.ingest;

import io.headwater.core.model.Envelope;
import io.headwater.core.route.Router;
import io.headwater.core.route.TimeRules;
import io.headwater.core.route.decode.DecodedMessage;
import io.headwater.core.time.RepeatedHour;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells an upload of stored readings from live ones while the clocks repeat an hour. A record that
 * shows the time of its receipt is then either new or an hour old. Only the records around it can
 * say which, and rows are fitted one by one, so the answer is stored with it. Thread-safe.
 */
final class UploadDetector {
  /** Past this, the sender that has been quiet longest is forgotten. */
  private static final int MAX_SENDERS = 10_000;

  /** How long after an old reading a sender's messages still belong to its upload. */
  private static final long PAUSE_SECONDS = 120;

  /** The receipt of each sender's last old reading, by a hash of its device and source. */
  private final Map<Integer, Long> uploading = new LinkedHashMap<>(16, 0.75f, true);

  /** Marks the records if they are an upload. Outside a repeated hour it reads none of them. */
  void mark(DecodedMessage records, Envelope envelope, Router router) {
    TimeRules time = router.timeRulesOf(envelope.routing().route());
    ZoneId zone = time.zone();
    if (zone == null || envelope.routing().format().isRaw() || envelope.isUpload()) {
      return;
    }
    Instant received = envelope.receipt().wallTime();
    RepeatedHour hour = RepeatedHour.inSecondPassAt(received, zone);
    if (hour != null) {
      LiveRecordScan scan = new LiveRecordScan(hour, time.pattern(), received.getEpochSecond());
      records.forEach((unused, from, offset, length) -> scan.add(from, offset, length));
      int sender = List.of(envelope.sender().device(), envelope.source()).hashCode();
      if (isUploading(sender, scan.hasOldRecord(), received.getEpochSecond())
          || (records.count() > 1 && !scan.isAllLive())) {
        records.markAsUpload();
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
}
