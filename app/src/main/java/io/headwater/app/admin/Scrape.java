package io.headwater.app.admin;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes a status in Prometheus's text format. Only this class loads Micrometer. */
final class Scrape {
  private Scrape() {}

  /** A registry for each scrape keeps no series of a bridge that has gone, and no idle memory. */
  static String of(Map<Metric.Scope, List<MetricsApi.Subject>> subjects) {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      for (Metric metric : Metric.values()) {
        Map<List<String>, Double> sums = new LinkedHashMap<>();
        for (MetricsApi.Subject subject : subjects.getOrDefault(metric.scope(), List.of())) {
          if (!metric.isMissingFrom(subject.json())) {
            sums.merge(subject.labels(), metric.read(subject.json()), Double::sum);
          }
        }
        sums.forEach((labels, value) -> register(registry, metric, labels, value));
      }
      return registry.scrape();
    } finally {
      registry.close();
    }
  }

  private static void register(
      PrometheusMeterRegistry registry, Metric metric, List<String> labels, double value) {
    Tags tags = Tags.empty();
    for (int i = 0; i < labels.size(); i++) {
      tags = tags.and(metric.scope().labels().get(i), labels.get(i));
    }
    if (metric.isCounter()) {
      Counter.builder(metric.fullName())
          .description(metric.help())
          .tags(tags)
          .register(registry)
          .increment(value);
    } else {
      Gauge.builder(metric.fullName(), () -> value)
          .description(metric.help())
          .tags(tags)
          .register(registry);
    }
  }
}
