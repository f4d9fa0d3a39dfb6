package io.headwater.app.suggest;

import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.influx.InfluxFormat;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Format;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.route.TableTemplate;
import io.headwater.core.route.TimeRules;
import io.headwater.core.schema.Column;
import io.headwater.core.shape.Shaper;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The route for some samples.
 *
 * @param route null if their sender names the table, so that no route applies
 * @param isNew false if the config already has it
 * @param records the samples as that route would queue them
 * @param unread how many samples it cannot decode
 */
record RoutePlan(
    @Nullable Route route,
    boolean isNew,
    TableName table,
    PayloadFormat format,
    List<QueuedRecord> records,
    int samples,
    int unread) {
  private static final List<String> DEVICE_FIELDS =
      List.of("end_device_ids.device_id", "deviceInfo.devEui", "device_id", "deviceId", "device");

  /** Telegraf's {@code host} comes first, since its {@code device} is a disk or the like. */
  private static final List<String> HOST_TAGS =
      Stream.concat(Stream.of("host"), DEVICE_FIELDS.stream()).toList();

  /** A new route, which gives legal columns and reads the samples' times. */
  static RoutePlan propose(
      SourcePattern match,
      TableName table,
      List<DecodedSample> samples,
      Suggestion.Options options) {
    PayloadFormat format = commonFormat(samples);
    boolean isInflux = format == InfluxFormat.INFLUX;
    FormatOptions keys =
        isInflux ? LineProtocolSamples.options(match, samples) : FormatOptions.NONE;
    Function<String, ReadRules> readingWithDevice =
        device -> new ReadRules(format, "", Map.of(), device, keys, false, false);
    List<QueuedRecord> records = new ArrayList<>();
    int unread = 0;
    for (DecodedSample decoded : samples) {
      SampledMessage sample = decoded.sample();
      List<byte[]> read =
          decoded.format() == format && (!isInflux || sample.decodedFrom() != null)
              ? decoded.records()
              : DecodedSample.decode(sample, readingWithDevice.apply(""), options.limits());
      unread += read == null ? 1 : 0;
      for (byte[] record : read == null ? List.<byte[]>of() : read) {
        records.add(sample.queued(match.text(), format, record));
      }
    }

    List<byte[]> objects =
        format.hasFixedColumns() ? List.of() : records.stream().map(QueuedRecord::payload).toList();
    Map<String, String> rename = LegalNames.renames(objects, claimedNames(match, objects, options));
    boolean flatten = leaves(objects).anyMatch(field -> !field.path().equals(field.flatName()));
    boolean capturesDevice = match.captures().contains("device");
    // A raw row has a device column already.
    List<String> drop = format.isRaw() && capturesDevice ? List.of("{device}") : List.of();
    String device =
        capturesDevice ? "" : deviceField(objects, isInflux ? HOST_TAGS : DEVICE_FIELDS);
    ReadRules reading = readingWithDevice.apply(device);
    Set<SystemColumn> system =
        options.dialect().growsTables() ? Set.copyOf(Suggestion.SYSTEM_COLUMNS) : Set.of();
    TableTemplate name = new TableTemplate(table.name());
    Map<String, String> none = Map.of();
    Function<TimeRules, ShapeRules> shaping =
        times -> new ShapeRules("", none, flatten, drop, rename, none, none, times, false, system);
    Route untimed = new Route(match, name, reading, shaping.apply(TimeRules.NONE));
    TableProfile profile = new TableProfile();
    profile.addRows(Shaper.of(List.of(untimed)), records);
    TimeRules time = profile.timeRules(options.zone());
    if (!format.eventTimeField().isEmpty()) {
      time = new TimeRules(null, null, null, time.zone());
    }
    Route route = new Route(match, name, reading, shaping.apply(time));
    return new RoutePlan(route, true, table, format, records, samples.size(), unread);
  }

  /** A plan that keeps the config's own route, or uses none. */
  static RoutePlan keep(
      @Nullable Route route, TableName table, List<DecodedSample> samples, Limits limits) {
    List<QueuedRecord> records = new ArrayList<>();
    int unread = 0;
    for (DecodedSample decoded : samples) {
      SampledMessage sample = decoded.sample();
      if (route != null && sample.decodedFrom() == null) {
        try {
          records.addAll(sample.preview(route, limits));
        } catch (Refusal undecodable) {
          unread++;
        }
      } else if (decoded.format().isRaw()) {
        unread++;
      } else {
        String match = route == null ? "" : route.id();
        decoded.records().forEach(one -> records.add(sample.queued(match, decoded.format(), one)));
      }
    }
    PayloadFormat format = route == null ? JsonFormat.JSON : route.format();
    return new RoutePlan(route, false, table, format, records, samples.size(), unread);
  }

  /**
   * A plan that keeps one of several routes among which {@code where} chooses. It has the records
   * that the route takes or, if there are none, those that the others take.
   */
  static RoutePlan keepAmong(
      Route route, TableName table, List<DecodedSample> samples, Suggestion.Options options) {
    Router router = new Router(options.routes(), null);
    List<QueuedRecord> own = new ArrayList<>();
    List<QueuedRecord> others = new ArrayList<>();
    int unread = 0;
    for (DecodedSample decoded : samples) {
      SampledMessage sample = decoded.sample();
      try {
        for (QueuedRecord record : sample.preview(router, options.limits())) {
          Routing routing = record.envelope().routing();
          Format format = route.format().isRaw() ? route.format() : routing.format();
          if (routing.route().equals(route.id())) {
            own.add(record);
          } else if (!format.isRaw() || route.format().isRaw()) {
            others.add(sample.queued(route.id(), format, record.payload()));
          }
        }
      } catch (Refusal undecodable) {
        unread++;
      }
    }
    return new RoutePlan(
        route, false, table, route.format(), own.isEmpty() ? others : own, samples.size(), unread);
  }

  /** The columns whose type the format or an expression shows, even if no sample fills them. */
  List<Column> knownColumns() {
    List<Column> columns = new ArrayList<>(format.fixedColumns());
    if (route != null) {
      columns.addAll(RouteColumns.computedBy(route));
    }
    return columns;
  }

  Shaper shaper() {
    return Shaper.of(route == null ? List.of() : List.of(route));
  }

  /** The names that fields may not take: captures, and required columns that they do not fit. */
  private static List<String> claimedNames(
      SourcePattern match, List<byte[]> objects, Suggestion.Options options) {
    List<String> names = new ArrayList<>(match.captures());
    for (Column column : options.sql().required()) {
      String name = column.name().toLowerCase(Locale.ROOT);
      ColumnProfile values = new ColumnProfile(name);
      leaves(objects)
          .filter(field -> field.flatName().equals(name))
          .forEach(field -> values.add(field, false));
      if (!values.type().equals(column.type())) {
        names.add(name);
      }
    }
    return names;
  }

  private static Stream<SampleField> leaves(List<byte[]> objects) {
    return objects.stream().flatMap(object -> SampleField.leaves(object).stream());
  }

  /** The samples' commonest format, so that a few broken payloads do not make a source raw. */
  private static PayloadFormat commonFormat(List<DecodedSample> samples) {
    List<PayloadFormat> found = samples.stream().map(DecodedSample::format).toList();
    return Collections.max(
        Formats.BUILT_IN.all(), Comparator.comparingInt(one -> Collections.frequency(found, one)));
  }

  private static String deviceField(List<byte[]> objects, List<String> candidates) {
    List<String> inAll = new ArrayList<>(objects.isEmpty() ? List.of() : candidates);
    for (byte[] object : objects) {
      inAll.retainAll(SampleField.leaves(object).stream().map(SampleField::path).toList());
    }
    return inAll.isEmpty() ? "" : inAll.get(0);
  }
}
