package io.headwater.core.destination.type;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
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

  /** Below the four minutes after which some NATs forget a silent connection. */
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
    boolean metered =
        section.get("link", ValueParsers.oneOf(Link.class), Link.FAST) == Link.METERED;
    Duration uplinkIdleTimeout = metered ? METERED_IDLE_TIMEOUT : UPLINK_IDLE_TIMEOUT;
    SchemaPeriods uplinkPeriods = metered ? SchemaPeriods.METERED : SchemaPeriods.OVER_UPLINK;
    return new ForwardSettings(
        section.get("batch_records", ValueParsers.integer(1, 100_000), defaults.batchRecords()),
        section.get(
            "batch_size", ValueParsers.intSize(Sizes.KB, 10 * Sizes.MB), defaults.batchBytes()),
        section.get(
            "flush_period",
            ValueParsers.duration(0),
            metered ? METERED_FLUSH_PERIOD : defaults.flushPeriod()),
        section.get("window_batches", ValueParsers.integer(1, 1000), streams.windowBatches()),
        section.get("window_size", ValueParsers.size(Sizes.KB, Sizes.GB), streams.windowBytes()),
        section.get("max_streams", ValueParsers.integer(1, 1000), streams.maxStreams()),
        section.get(
            "idle_timeout",
            ValueParsers.duration(1),
            isLocal ? defaults.idleTimeout() : uplinkIdleTimeout),
        section.get(
            "max_stream_age",
            ValueParsers.duration(1000),
            isLocal ? defaults.maxStreamAge() : UPLINK_STREAM_AGE),
        section.get("ack_timeout", ValueParsers.duration(100), defaults.ackTimeout()),
        section.get("connect_timeout", ValueParsers.duration(100), defaults.connectTimeout()),
        section.get(
            "max_backoff",
            ValueParsers.duration(10).andThen(RetryWaits::atMost),
            isLocal ? defaults.retryWaits() : RetryWaits.OVER_UPLINK),
        section.get(
            "schema_refresh",
            ValueParsers.duration(100).andThen(SchemaPeriods::every),
            isLocal ? defaults.schemaPeriods() : uplinkPeriods),
        new DrainSettings(
            section.get("drain_order", ValueParsers.oneOf(Order.class), Order.STRICT)
                == Order.LIVE_FIRST,
            section.get("max_records_per_second", ValueParsers.integer(1, 100_000_000), 0),
            section.get("max_bytes_per_second", ValueParsers.size(16, Sizes.GB), 0L)),
        metered);
  }
}
