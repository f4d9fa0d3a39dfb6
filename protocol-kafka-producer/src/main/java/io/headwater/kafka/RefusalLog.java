package io.headwater.kafka;

import io.headwater.core.text.Text;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs each kind of refusal once in a period, and only so many kinds, so that senders cannot flood
 * the log. Thread-safe.
 */
final class RefusalLog {
  private static final int MAX_LINES_IN_PERIOD = 32;
  private static final long PERIOD_NANOS = TimeUnit.MINUTES.toNanos(10);
  private static final Logger LOG = LoggerFactory.getLogger(KafkaListener.class);

  private final Set<String> logged = new HashSet<>();
  private long periodStartNanos = System.nanoTime();

  static String name(RequestHeader header) {
    return header.apiKey().name + " v" + header.apiVersion();
  }

  void refused(String peer, RequestHeader header, Errors error, String reason) {
    if (isFirstInPeriod(name(header) + error)) {
      LOG.warn(
          "Refused Kafka {} from {} at {}: {}",
          name(header),
          Text.quote(header.clientId()),
          peer,
          Text.printable(reason));
    }
  }

  void closed(String peer, String reason) {
    if (isFirstInPeriod(reason)) {
      LOG.warn("Closed a Kafka connection from {}: {}", peer, Text.printable(reason));
    }
  }

  private synchronized boolean isFirstInPeriod(String kind) {
    long nowNanos = System.nanoTime();
    if (nowNanos - periodStartNanos > PERIOD_NANOS) {
      periodStartNanos = nowNanos;
      logged.clear();
    }
    return logged.size() < MAX_LINES_IN_PERIOD && logged.add(kind);
  }
}
