package io.headwater.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.watch.Omission;
import io.headwater.core.watch.OmissionCounts;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Answers {@code /metrics}. */
final class MetricsApi {
  static final int MAX_TABLE_LABELS = 100;
  static final String OTHER_TABLES = "(other)";

  private static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";
  private static final Pattern WRITE_BYTES =
      Pattern.compile("^write_bytes: (\\d+)$", Pattern.MULTILINE);

  private final Supplier<ObjectNode> status;

  /** A table keeps its label, or its lack of one, so that no counter falls. */
  private final Set<String> labelledTables = new HashSet<>();

  /** A part of the status, with the values of its scope's labels. Those that are alike add up. */
  record Subject(List<String> labels, JsonNode json) {}

  MetricsApi(Supplier<ObjectNode> status) {
    this.status = status;
  }

  Future<?> answer(HttpServerResponse response) {
    return Vertx.currentContext()
        .executeBlocking(this::scrape)
        .onSuccess(text -> response.putHeader(HttpHeaders.CONTENT_TYPE, CONTENT_TYPE).end(text));
  }

  synchronized String scrape() {
    ObjectNode now = status.get();
    now.put("ack_seconds", now.path("ack_micros").asLong() / 1e6);
    diskWrittenBytes().ifPresent(bytes -> now.put("disk_written_bytes", bytes));
    Map<Metric.Scope, List<Subject>> subjects = new EnumMap<>(Metric.Scope.class);
    for (Metric.Scope scope : Metric.Scope.values()) {
      subjects.put(scope, subjectsOf(scope, now).toList());
    }
    return Scrape.of(subjects);
  }

  private Stream<Subject> subjectsOf(Metric.Scope scope, JsonNode now) {
    return switch (scope) {
      case GATEWAY -> Stream.of(new Subject(List.of(), now));
      case OUTCOME ->
          Stream.<Enum<?>>of(
                  RefusalCounts.Outcome.REFUSED,
                  RefusalCounts.Outcome.REFUSED_UNNOTICED,
                  Omission.IGNORED,
                  Omission.FILTERED,
                  Omission.EMPTY,
                  Omission.DUPLICATE)
              .map(StatusReport::label)
              .map(outcome -> count(now.path(outcome).asLong(), outcome));
      case OMISSION -> omissions(now);
      case DESTINATION -> named(now.path("destinations"));
      case HEALTH -> now.path("destinations").valueStream().flatMap(MetricsApi::healths);
      case TABLE -> now.path("tables").valueStream().map(this::table);
      case REASON -> now.path("destinations").valueStream().flatMap(one -> discards(one, now));
      case BRIDGE -> named(now.path("bridges"));
    };
  }

  private static Stream<Subject> named(JsonNode list) {
    return list.valueStream().map(one -> new Subject(List.of(one.path("name").asText()), one));
  }

  private Subject table(JsonNode table) {
    String name = table.path("table").asText();
    if (labelledTables.size() < MAX_TABLE_LABELS) {
      labelledTables.add(name);
    }
    String label = labelledTables.contains(name) ? name : OTHER_TABLES;
    return new Subject(List.of(table.path("destination").asText(), label), table);
  }

  /** Every reason has a series from the start, under the name for no route. */
  private static Stream<Subject> omissions(JsonNode now) {
    JsonNode none = Json.MAPPER.createObjectNode().put("route", OmissionCounts.NO_ROUTE);
    return Stream.concat(Stream.of(none), now.path("routes").valueStream())
        .flatMap(
            route ->
                Stream.of(Omission.values())
                    .map(Omission::label)
                    .map(
                        reason ->
                            count(
                                route.path(reason).asLong(),
                                route.path("route").asText(),
                                reason)));
  }

  private static Stream<Subject> healths(JsonNode destination) {
    return StatusReport.HEALTHS.stream()
        .map(
            health ->
                new Subject(
                    List.of(destination.path("name").asText(), health),
                    Json.MAPPER
                        .createObjectNode()
                        .put("present", health.equals(destination.path("health").asText()))));
  }

  /** Every reason has its series from the start, or an alert would miss the first loss. */
  private static Stream<Subject> discards(JsonNode destination, JsonNode now) {
    String name = destination.path("name").asText();
    return Stream.of(DiscardReason.values())
        .map(StatusReport::label)
        .map(
            reason ->
                count(
                    now.path("tables")
                        .valueStream()
                        .filter(table -> table.path("destination").asText().equals(name))
                        .mapToLong(table -> table.path("discarded_by_reason").path(reason).asLong())
                        .sum(),
                    name,
                    reason));
  }

  private static Subject count(long count, String... labels) {
    return new Subject(List.of(labels), Json.MAPPER.createObjectNode().put("count", count));
  }

  private static OptionalLong diskWrittenBytes() {
    try {
      Matcher found = WRITE_BYTES.matcher(Files.readString(Path.of("/proc/self/io")));
      return found.find() ? OptionalLong.of(Long.parseLong(found.group(1))) : OptionalLong.empty();
    } catch (IOException notCounted) {
      return OptionalLong.empty();
    }
  }
}
