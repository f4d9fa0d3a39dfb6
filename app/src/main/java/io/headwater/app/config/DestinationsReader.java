package io.headwater.app.config;

import io.headwater.core.forward.ForwardSettings;
import io.headwater.core.model.Sizes;
import io.headwater.core.model.SystemColumn;
import io.headwater.zerobus.ZerobusSettings;
import java.util.List;
import java.util.Set;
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
          "system_columns");
  private static final List<String> ZEROBUS_KEYS =
      List.of(
          "workspace_url",
          "endpoint",
          "client_id",
          "client_id_file",
          "client_secret",
          "client_secret_file");

  private enum Type {
    ZEROBUS,
    BIGQUERY,
    LOCAL
  }

  private DestinationsReader() {}

  static DestinationConfig read(Section root) throws ConfigException {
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
    if (names.size() > 1) {
      throw destinations.error(
          names.get(1),
          "Headwater sends to one destination, and this is a second; remove it, or indent it under"
              + " '"
              + names.get(0)
              + "'");
    }
    String name = names.get(0);
    if (!NAME.matcher(name).matches()) {
      throw destinations.error(name, "a destination's name has 1 to 64 letters, digits, _ or -");
    }
    return destination(name, destinations.section(name));
  }

  private static DestinationConfig destination(String name, Section section)
      throws ConfigException {
    section.allow(withCommon(Stream.concat(ZEROBUS_KEYS.stream(), BigQueryReader.KEYS.stream())));
    Set<SystemColumn> systemColumns =
        Set.copyOf(section.values("system_columns", Values.oneOf(SystemColumn.class)));
    return switch (section.require("type", Values.oneOf(Type.class))) {
      case LOCAL ->
          new DestinationConfig.Local(name, forwarding(section.allow(COMMON_KEYS)), systemColumns);
      case BIGQUERY ->
          new DestinationConfig.BigQuery(
              name,
              forwarding(section.allow(withCommon(BigQueryReader.KEYS.stream()))),
              systemColumns,
              BigQueryReader.read(section));
      case ZEROBUS ->
          new DestinationConfig.Zerobus(
              name,
              forwarding(section.allow(withCommon(ZEROBUS_KEYS.stream()))),
              systemColumns,
              new ZerobusSettings(
                  section.require("workspace_url", ZerobusSettings::parseWorkspaceUrl),
                  section.require("endpoint", ZerobusSettings::parseEndpoint),
                  section.secret("client_id"),
                  section.secret("client_secret")));
    };
  }

  private static List<String> withCommon(Stream<String> keys) {
    return Stream.concat(keys, COMMON_KEYS.stream()).distinct().toList();
  }

  private static ForwardSettings forwarding(Section section) throws ConfigException {
    ForwardSettings defaults = ForwardSettings.DEFAULTS;
    return new ForwardSettings(
        section.get("batch_records", Values.integer(1, 100_000), defaults.batchRecords()),
        section.get("batch_size", Values.intSize(Sizes.KB, 10 * Sizes.MB), defaults.batchBytes()),
        section.get("flush_period", Values.duration(0), defaults.flushPeriod()),
        section.get("window_batches", Values.integer(1, 1000), defaults.windowBatches()),
        section.get("window_size", Values.size(Sizes.KB, Sizes.GB), defaults.windowBytes()),
        section.get("max_streams", Values.integer(1, 1000), defaults.maxStreams()),
        section.get("idle_timeout", Values.duration(1), defaults.idleTimeout()),
        section.get("max_stream_age", Values.duration(1000), defaults.maxStreamAge()),
        section.get("ack_timeout", Values.duration(100), defaults.ackTimeout()),
        section.get("connect_timeout", Values.duration(100), defaults.connectTimeout()),
        section.get("max_backoff", Values.duration(10), defaults.maxBackoff()),
        section.get("schema_refresh", Values.duration(100), defaults.schemaRefresh()));
  }
}
