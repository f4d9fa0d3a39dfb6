package io.headwater.app.suggest;

import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.ingest.MessagePreview;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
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
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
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
  private static final Receipt RECEIPT =
      new Receipt(0, new UUID(0, 0), 0, Receipt.ClockState.UNKNOWN);

  /** A new route, which gives legal columns and reads the samples' times. */
  static RoutePlan propose(
      SourcePattern match,
      TableName table,
      List<DecodedSample> readings,
      Suggestion.Options options) {
    PayloadFormat format = commonFormat(readings);
    List<QueuedRecord> records = new ArrayList<>();
    int unread = 0;
    for (DecodedSample reading : readings) {
      List<byte[]> read =
          reading.format() == format
              ? reading.records()
              : DecodedSample.decode(reading.sample(), format, options.limits());
      unread += read == null ? 1 : 0;
      for (byte[] record : read == null ? List.<byte[]>of() : read) {
        records.add(queued(reading.sample(), match.text(), format, record));
      }
    }

    List<byte[]> objects =
        format.hasFixedColumns() ? List.of() : records.stream().map(QueuedRecord::payload).toList();
    Map<String, String> rename =
        LegalNames.renames(
            objects, claimedNames(match, objects, options), TableProfile.MAX_COLUMNS);
    boolean flatten =
        objects.stream()
            .flatMap(object -> SampleField.leaves(object).stream())
            .anyMatch(field -> !field.path().equals(field.flatName()));
    // A raw row has its device already.
    List<String> drop =
        format.isRaw() && match.captures().contains("device") ? List.of("{device}") : List.of();
    ReadRules reading =
        new ReadRules(
            format,
            "",
            Map.of(),
            match.captures().contains("device") ? "" : deviceField(objects),
            FormatOptions.NONE,
            false,
            false);
    Set<SystemColumn> system =
        options.dialect().growsTables() ? Set.copyOf(Suggestion.SYSTEM_COLUMNS) : Set.of();
    Function<TimeRules, Route> withTimes =
        time ->
            new Route(
                match,
                new TableTemplate(table.name()),
                reading,
                new ShapeRules(
                    "", Map.of(), flatten, drop, rename, Map.of(), Map.of(), time, false, system));
    TableProfile profile = new TableProfile();
    profile.addRows(Shaper.of(List.of(withTimes.apply(TimeRules.NONE))), records);
    Route route = withTimes.apply(timeRules(profile, options.zone()));
    return new RoutePlan(route, true, table, format, records, readings.size(), unread);
  }

  /** The config's own route, or none. */
  static RoutePlan keep(
      @Nullable Route route, TableName table, List<DecodedSample> readings, Limits limits) {
    List<QueuedRecord> records = new ArrayList<>();
    int unread = 0;
    for (DecodedSample reading : readings) {
      SampledMessage sample = reading.sample();
      if (route == null || sample.decodedFrom() != null) {
        if (reading.format().isRaw()) {
          unread++;
        } else {
          String match = route == null ? "" : route.match().text();
          reading
              .records()
              .forEach(record -> records.add(queued(sample, match, reading.format(), record)));
        }
      } else {
        try {
          records.addAll(
              new MessagePreview(new Router(List.of(route), null), limits)
                  .of(DecodedSample.SENDER, sample.message())
                  .records());
        } catch (Refusal undecodable) {
          unread++;
        }
      }
    }
    return new RoutePlan(
        route,
        false,
        table,
        route == null ? JsonFormat.JSON : route.format(),
        records,
        readings.size(),
        unread);
  }

  Shaper shaper() {
    return Shaper.of(route == null ? List.of() : List.of(route));
  }

  /** The captures, and the destination's own columns for which the senders' values would not do. */
  private static List<String> claimedNames(
      SourcePattern match, List<byte[]> objects, Suggestion.Options options) {
    List<String> names = new ArrayList<>(match.captures());
    for (Column column : options.sql().required()) {
      String name = column.name().toLowerCase(Locale.ROOT);
      ColumnProfile values = new ColumnProfile(name);
      objects.stream()
          .flatMap(object -> SampleField.leaves(object).stream())
          .filter(field -> field.flatName().equals(name))
          .forEach(field -> values.add(field, false));
      if (!values.type().equals(column.type())) {
        names.add(name);
      }
    }
    return names;
  }

  private static TimeRules timeRules(TableProfile profile, ZoneId zone) {
    String field = profile.timeField();
    ColumnProfile values = field == null ? null : profile.values().get(field);
    return new TimeRules(
        field, values == null ? null : values.unit(), null, profile.needsZone() ? zone : null);
  }

  /** A few broken payloads do not make a source raw. */
  private static PayloadFormat commonFormat(List<DecodedSample> readings) {
    List<PayloadFormat> found = readings.stream().map(DecodedSample::format).toList();
    return Collections.max(
        Formats.BUILT_IN.all(), Comparator.comparingInt(one -> Collections.frequency(found, one)));
  }

  private static String deviceField(List<byte[]> objects) {
    List<String> inAll = new ArrayList<>(objects.isEmpty() ? List.of() : DEVICE_FIELDS);
    objects.forEach(
        object ->
            inAll.retainAll(SampleField.leaves(object).stream().map(SampleField::path).toList()));
    return inAll.isEmpty() ? "" : inAll.get(0);
  }

  private static QueuedRecord queued(
      SampledMessage sample, String route, PayloadFormat format, byte[] payload) {
    return new QueuedRecord(
        1,
        new RecordId(RECEIPT.bootId(), 1),
        new Envelope(
            DecodedSample.SENDER,
            sample.source(),
            sample.headers(),
            new Routing("", route, format, List.of()),
            RECEIPT),
        payload);
  }
}
