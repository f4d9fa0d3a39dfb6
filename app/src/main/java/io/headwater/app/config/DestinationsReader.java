package io.headwater.app.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.Values;
import io.headwater.core.forward.context.DrainSettings;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.context.RetryWaits;
import io.headwater.core.forward.context.SchemaPeriods;
import io.headwater.core.forward.context.UplinkSettings;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.text.Sizes;
import io.headwater.local.LocalLimits;
import io.headwater.zerobus.ZerobusSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code destinations}. */
final class DestinationsReader {
  private static final Pattern NAME = Pattern.compile("[\\w-]{1,64}");
  private static final List<String> COMMON_KEYS =
      List.of(
          "type",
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
          "when_full",
          "max_records_per_second",
          "max_bytes_per_second",
          "system_columns");

  /** Larger than the others', because its unconfirmed rows are held once, and off the heap. */
  private static final long ZEROBUS_WINDOW_BYTES = 24L * Sizes.MB;

  private static final int ZEROBUS_WINDOW_BATCHES = 64;

  /** Zerobus has no quota on them, and each turn that tables take costs a token and a handshake. */
  private static final int ZEROBUS_STREAMS = 128;

  private static final List<String> ZEROBUS_KEYS =
      List.of(
          "workspace_url",
          "endpoint",
          "client_id",
          "client_id_file",
          "client_secret",
          "client_secret_file");

  private static final List<String> UPLINK_KEYS = List.of("link", "monthly_budget");
  private static final Duration METERED_FLUSH_PERIOD = Duration.ofMinutes(5);

  /** Below the four minutes after which some NATs forget a silent connection. */
  private static final Duration UPLINK_IDLE_TIMEOUT = Duration.ofSeconds(200);

  private static final Duration METERED_IDLE_TIMEOUT = Duration.ofMinutes(15);

  /** Half the life of the token that a stream opens with. */
  private static final Duration UPLINK_STREAM_AGE = Duration.ofMinutes(30);

  private static final List<String> LOCAL_KEYS = List.of("retention", "max_size");
  private static final Duration LONGEST_RETENTION = Duration.ofDays(36_500);
  private static final long LARGEST_LOCAL_BYTES = 1024 * 1024 * Sizes.GB;

  private enum Type {
    ZEROBUS,
    BIGQUERY,
    LOCAL
  }

  private enum Link {
    FAST,
    METERED
  }

  private enum Order {
    STRICT,
    LIVE_FIRST
  }

  private enum WhenBehind {
    BLOCK,
    DROP_OLDEST
  }

  private DestinationsReader() {}

  static List<DestinationConfig> read(Section root) throws ConfigException {
    Section destinations = root.section("destinations");
    List<String> names = List.copyOf(destinations.keys());
    if (names.isEmpty()) {
      throw root.error(
          "destinations",
          "the config names no destination; add one, such as `destinations: {main: {type:"
              + " local}}`");
    }
    if (names.contains("type")) {
      throw destinations.error(
          "type", "give the destination a name, as in `destinations: {main: {type: local}}`");
    }
    List<DestinationConfig> all = new ArrayList<>();
    for (String name : names) {
      if (!NAME.matcher(name).matches()) {
        throw destinations.error(name, "a destination's name has 1 to 64 letters, digits, _ or -");
      }
      all.add(destination(name, destinations.section(name)));
      if (all.stream().filter(DestinationConfig.Local.class::isInstance).count() > 1) {
        throw destinations.error(
            name, "there is one local database, so there can be only one local destination");
      }
    }
    return List.copyOf(all);
  }

  /** The names of the destinations whose backlog is given up when the queue is full. */
  static Set<String> droppingOldest(Section root, WhenFull ofQueue) throws ConfigException {
    Section destinations = root.section("destinations");
    Set<String> names = new HashSet<>();
    for (String name : destinations.keys()) {
      Section section = destinations.section(name);
      WhenBehind own = section.find("when_full", Values.oneOf(WhenBehind.class));
      if (own == WhenBehind.DROP_OLDEST) {
        names.add(name);
      } else if (own == WhenBehind.BLOCK && ofQueue != WhenFull.BLOCK) {
        throw section.error(
            "when_full",
            "queue.when_full discards for every destination; to spare this one, take that key out"
                + " and give the others `when_full: drop_oldest`");
      }
    }
    return Set.copyOf(names);
  }

  /** Reads the name of one of these destinations. */
  static Function<String, String> nameAmong(List<DestinationConfig> destinations) {
    List<String> names = destinations.stream().map(DestinationConfig::name).toList();
    return name -> {
      if (!names.contains(name)) {
        throw new IllegalArgumentException("the destinations are " + String.join(", ", names));
      }
      return name;
    };
  }

  private static DestinationConfig destination(String name, Section section)
      throws ConfigException {
    section.allow(withCommon(List.of(ZEROBUS_KEYS, BigQueryReader.KEYS, UPLINK_KEYS, LOCAL_KEYS)));
    Set<SystemColumn> systemColumns =
        Set.copyOf(section.values("system_columns", Values.oneOf(SystemColumn.class)));
    return switch (section.require("type", Values.oneOf(Type.class))) {
      case LOCAL ->
          new DestinationConfig.Local(
              name,
              forwarding(section.allow(withCommon(List.of(LOCAL_KEYS)))),
              systemColumns,
              localLimits(section));
      case BIGQUERY ->
          new DestinationConfig.BigQuery(
              name,
              forwarding(section.allow(withCommon(List.of(BigQueryReader.KEYS, UPLINK_KEYS)))),
              systemColumns,
              BigQueryReader.read(section));
      case ZEROBUS ->
          new DestinationConfig.Zerobus(
              name,
              forwarding(
                  section.allow(withCommon(List.of(ZEROBUS_KEYS, UPLINK_KEYS))),
                  ZEROBUS_WINDOW_BATCHES,
                  ZEROBUS_WINDOW_BYTES,
                  ZEROBUS_STREAMS),
              systemColumns,
              new ZerobusSettings(
                  section.require("workspace_url", ZerobusSettings::parseWorkspaceUrl),
                  section.require("endpoint", ZerobusSettings::parseEndpoint),
                  section.secret("client_id"),
                  section.secret("client_secret")));
    };
  }

  private static LocalLimits localLimits(Section section) throws ConfigException {
    return new LocalLimits(
        section.find("retention", Values.duration(1000, LONGEST_RETENTION)),
        section.find("max_size", Values.size(LocalLimits.SMALLEST_SIZE, LARGEST_LOCAL_BYTES)));
  }

  private static List<String> withCommon(List<List<String>> keys) {
    return Stream.concat(keys.stream().flatMap(List::stream), COMMON_KEYS.stream())
        .distinct()
        .toList();
  }

  private static ForwardSettings forwarding(Section section) throws ConfigException {
    ForwardSettings defaults = ForwardSettings.DEFAULTS;
    return forwarding(
        section, defaults.windowBatches(), defaults.windowBytes(), defaults.maxStreams());
  }

  private static ForwardSettings forwarding(
      Section section, int defaultWindowBatches, long defaultWindowBytes, int defaultStreams)
      throws ConfigException {
    ForwardSettings defaults = ForwardSettings.DEFAULTS;
    boolean metered = section.get("link", Values.oneOf(Link.class), Link.FAST) == Link.METERED;
    boolean isLocal = section.require("type", Values.oneOf(Type.class)) == Type.LOCAL;
    Duration uplinkIdleTimeout = metered ? METERED_IDLE_TIMEOUT : UPLINK_IDLE_TIMEOUT;
    SchemaPeriods uplinkPeriods = metered ? SchemaPeriods.METERED : SchemaPeriods.OVER_UPLINK;
    return new ForwardSettings(
        section.get("batch_records", Values.integer(1, 100_000), defaults.batchRecords()),
        section.get("batch_size", Values.intSize(Sizes.KB, 10 * Sizes.MB), defaults.batchBytes()),
        section.get(
            "flush_period",
            Values.duration(0),
            metered ? METERED_FLUSH_PERIOD : defaults.flushPeriod()),
        section.get("window_batches", Values.integer(1, 1000), defaultWindowBatches),
        section.get("window_size", Values.size(Sizes.KB, Sizes.GB), defaultWindowBytes),
        section.get("max_streams", Values.integer(1, 1000), defaultStreams),
        section.get(
            "idle_timeout",
            Values.duration(1),
            isLocal ? defaults.idleTimeout() : uplinkIdleTimeout),
        section.get(
            "max_stream_age",
            Values.duration(1000),
            isLocal ? defaults.maxStreamAge() : UPLINK_STREAM_AGE),
        section.get("ack_timeout", Values.duration(100), defaults.ackTimeout()),
        section.get("connect_timeout", Values.duration(100), defaults.connectTimeout()),
        section.get(
            "max_backoff",
            Values.duration(10).andThen(RetryWaits::atMost),
            isLocal ? defaults.retryWaits() : RetryWaits.OVER_UPLINK),
        section.get(
            "schema_refresh",
            Values.duration(100).andThen(SchemaPeriods::every),
            isLocal ? defaults.schemaPeriods() : uplinkPeriods),
        new DrainSettings(
            section.get("drain_order", Values.oneOf(Order.class), Order.STRICT) == Order.LIVE_FIRST,
            section.get("max_records_per_second", Values.integer(1, 100_000_000), 0),
            section.get("max_bytes_per_second", Values.size(16, Sizes.GB), 0L)),
        new UplinkSettings(
            metered,
            section.get("monthly_budget", Values.size(Sizes.MB, 1024 * 1024 * Sizes.GB), 0L)));
  }
}
