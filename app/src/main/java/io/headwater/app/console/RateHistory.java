package io.headwater.app.console;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.json.Json;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest samples, in memory; the oldest makes way. Thread-safe. */
final class RateHistory {
  static final int PERIOD_SECONDS = 5;
  static final int KEPT_SECONDS = 6 * 3600;

  private static final int MAX_POINTS = 120;

  private final Deque<CounterSnapshot> samples = new ArrayDeque<>();

  synchronized void add(CounterSnapshot sample) {
    if (samples.size() > KEPT_SECONDS / PERIOD_SECONDS) {
      samples.removeFirst();
    }
    samples.addLast(sample);
  }

  /** The rates over the last seconds, oldest first, each a mean over the same number of samples. */
  ObjectNode toJson(double now, long seconds) {
    List<CounterSnapshot> recent = since(now - seconds);
    int stride = Math.max(1, (recent.size() - 2) / MAX_POINTS + 1);
    ObjectNode json = Json.MAPPER.createObjectNode();
    ArrayNode points = json.putArray("points");
    for (int i = (recent.size() - 1) % stride + stride; i < recent.size(); i += stride) {
      putPoint(points.addObject(), recent.subList(i - stride, i + 1), now);
    }
    return json;
  }

  private synchronized List<CounterSnapshot> since(double seconds) {
    return samples.stream().filter(sample -> sample.seconds() >= seconds).toList();
  }

  private static void putPoint(ObjectNode point, List<CounterSnapshot> span, double now) {
    CounterSnapshot from = span.get(0);
    CounterSnapshot to = span.get(span.size() - 1);
    double seconds = to.seconds() - from.seconds();
    long acks = to.acks() - from.acks();
    point
        .put("age", Math.round(now - to.seconds()))
        .put("records_in", mean(to.recordsIn() - from.recordsIn(), seconds))
        .put("records_out", mean(to.delivered() - from.delivered(), seconds))
        .put("bytes_in", mean(to.bytesIn() - from.bytesIn(), seconds))
        .put("bytes_out", mean(to.bytesOut() - from.bytesOut(), seconds))
        .put("queued", span.stream().skip(1).mapToLong(CounterSnapshot::queued).max().orElse(0));
    if (acks > 0) {
      point.put("ack_millis", mean(to.ackMicros() - from.ackMicros(), 1000.0 * acks));
    }
  }

  /** Rounded, since digits that nobody reads are most of the answer's size. */
  private static double mean(long total, double over) {
    return Math.round(100 * Math.max(0, total) / over) / 100.0;
  }
}
