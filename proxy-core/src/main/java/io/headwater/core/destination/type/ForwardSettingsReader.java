package io.headwater.core.destination.type;

import static io.headwater.core.config.ValueParsers.duration;
import static io.headwater.core.config.ValueParsers.intSize;
import static io.headwater.core.config.ValueParsers.integer;
import static io.headwater.core.config.ValueParsers.oneOf;
import static io.headwater.core.config.ValueParsers.size;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.context.ForwardSettings.DrainSettings;
import io.headwater.core.forward.context.ForwardSettings.RetryWaits;
import io.headwater.core.forward.context.ForwardSettings.SchemaPeriods;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.List;

/** Reads the keys of a destination that set the pace of its forwarder. */
final class ForwardSettingsReader {
  static final List<String> KEYS =
      List.of(
          "batch_records",
          "batch_size",
          "flush_period",
          "window_batches",
          "window_size",
          "max_streams",
          "idle_timeout",
          "max_stream_age",
          "ack_timeout",
          "connect_timeout",
          "max_backoff",
          "schema_refresh",
          "drain_order",
          "max_records_per_second",
          "max_bytes_per_second");

  /** The further keys of a destination that is not local. */
  static final List<String> UPLINK_KEYS = List.of("link", "monthly_budget");

  private static final Duration METERED_FLUSH_PERIOD = Duration.ofMinutes(5);

  /** Shorter than the four minutes after which some NATs forget a silent connection. */
  private static final Duration UPLINK_IDLE_TIMEOUT = Duration.ofSeconds(200);

  private static final Duration METERED_IDLE_TIMEOUT = Duration.ofMinutes(15);

  /** Half the life of the token that a stream opens with. */
  private static final Duration UPLINK_STREAM_AGE = Duration.ofMinutes(30);

  private enum Link {
    FAST,
    METERED
  }

  private enum Order {
    STRICT,
    LIVE_FIRST
  }

  private ForwardSettingsReader() {}

  static ForwardSettings read(Section section, DestinationType type) throws ConfigException {
    ForwardSettings defaults = ForwardSettings.DEFAULTS;
    DestinationType.StreamDefaults streams = type.streamDefaults();
    boolean isLocal = type.isLocal();
    boolean metered = section.get("link", oneOf(Link.class), Link.FAST) == Link.METERED;
    Duration flushPeriod = metered ? METERED_FLUSH_PERIOD : defaults.flushPeriod();
    Duration uplinkIdleTimeout = metered ? METERED_IDLE_TIMEOUT : UPLINK_IDLE_TIMEOUT;
    Duration streamAge = isLocal ? defaults.maxStreamAge() : UPLINK_STREAM_AGE;
    RetryWaits retryWaits = isLocal ? defaults.retryWaits() : RetryWaits.OVER_UPLINK;
    SchemaPeriods uplinkPeriods = metered ? SchemaPeriods.METERED : SchemaPeriods.OVER_UPLINK;
    SchemaPeriods schemaPeriods = isLocal ? defaults.schemaPeriods() : uplinkPeriods;
    Duration idleTimeout = isLocal ? defaults.idleTimeout() : uplinkIdleTimeout;
    return new ForwardSettings(
        section.get("batch_records", integer(1, 100_000), defaults.batchRecords()),
        section.get("batch_size", intSize(Sizes.KB, 10 * Sizes.MB), defaults.batchBytes()),
        section.get("flush_period", duration(0), flushPeriod),
        section.get("window_batches", integer(1, 1000), streams.windowBatches()),
        section.get("window_size", size(Sizes.KB, Sizes.GB), streams.windowBytes()),
        section.get("max_streams", integer(1, 1000), streams.maxStreams()),
        section.get("idle_timeout", duration(1), idleTimeout),
        section.get("max_stream_age", duration(1000), streamAge),
        section.get("ack_timeout", duration(100), defaults.ackTimeout()),
        section.get("connect_timeout", duration(100), defaults.connectTimeout()),
        section.get("max_backoff", duration(10).andThen(RetryWaits::atMost), retryWaits),
        section.get("schema_refresh", duration(100).andThen(SchemaPeriods::every), schemaPeriods),
        new DrainSettings(
            section.get("drain_order", oneOf(Order.class), Order.STRICT) == Order.LIVE_FIRST,
            section.get("max_records_per_second", integer(1, 100_000_000), 0),
            section.get("max_bytes_per_second", size(16, Sizes.GB), 0L)),
        metered);
  }
}
