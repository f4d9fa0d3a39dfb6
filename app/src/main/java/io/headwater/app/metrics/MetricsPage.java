package io.headwater.app.metrics;

import io.headwater.app.admin.AdminRoute;
import io.headwater.core.status.GatewayStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Answers {@code /metrics}, in Prometheus's text format. */
public final class MetricsPage {
  static final int MAX_TABLE_LABELS = 100;

  private static final String OTHER_TABLES = "(other)";
  private static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private final Supplier<GatewayStatus> status;

  /** The tables that have their own label. None gains or loses it later, so no counter falls. */
  private final Set<String> labelledTables = new HashSet<>();

  public MetricsPage(Supplier<GatewayStatus> status) {
    this.status = status;
  }

  public AdminRoute route() {
    return new AdminRoute(HttpMethod.GET, "/metrics", AdminRoute.Access.HEALTH, this::answer);
  }

  private void answer(RoutingContext request) {
    request
        .vertx()
        .executeBlocking(this::scrape)
        .onComplete(
            text -> request.response().putHeader(HttpHeaders.CONTENT_TYPE, CONTENT_TYPE).end(text),
            request::fail);
  }

  /** Renders the metrics. A new registry each time keeps no stale series and no idle memory. */
  synchronized String scrape() {
    GatewayStatus now = status.get();
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      for (Metric metric : Metric.values()) {
        Map<Tags, Double> sums = new LinkedHashMap<>();
        MetricSource.Series series =
            (value, labels) -> sums.merge(tags(metric, labels), value.doubleValue(), Double::sum);
        metric.source.read().accept(now, series);
        sums.forEach((tags, value) -> register(registry, metric, tags, value));
      }
      return registry.scrape();
    } finally {
      registry.close();
    }
  }

  private static void register(MeterRegistry registry, Metric metric, Tags tags, double value) {
    String name = metric.fullName();
    if (metric.isCounter()) {
      Counter.builder(name).description(metric.help).tags(tags).register(registry).increment(value);
    } else {
      Gauge.builder(name, () -> value).description(metric.help).tags(tags).register(registry);
    }
  }

  private Tags tags(Metric metric, String[] values) {
    Tags tags = Tags.empty();
    for (int i = 0; i < values.length; i++) {
      String label = metric.source.labels().get(i);
      tags = tags.and(label, label.equals(MetricSource.TABLE) ? tableLabel(values[i]) : values[i]);
    }
    return tags;
  }

  private String tableLabel(String table) {
    if (labelledTables.size() < MAX_TABLE_LABELS) {
      labelledTables.add(table);
    }
    return labelledTables.contains(table) ? table : OTHER_TABLES;
  }
}
