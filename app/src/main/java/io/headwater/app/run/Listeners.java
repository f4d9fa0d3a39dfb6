package io.headwater.app.run;

import io.headwater.app.config.Config;
import io.headwater.app.config.ListenerConfig;
import io.headwater.core.access.Doorman;
import io.headwater.core.grpc.GrpcListener;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Listener;
import io.headwater.core.model.Protocol;
import io.headwater.kafka.KafkaListener;
import io.headwater.kafka.Producers;
import io.headwater.mqtt.BrokerLimits;
import io.headwater.mqtt.MqttListener;
import io.headwater.otlp.OtlpTables;
import io.headwater.rest.IdempotencyKeys;
import io.headwater.rest.RestListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Makes the verticles for the configured listeners. A protocol with none is not even loaded. */
final class Listeners {
  private Listeners() {}

  static List<Listener> create(Config config, Ingest ingest) throws IOException {
    Map<Protocol, List<ListenerConfig>> byProtocol = new EnumMap<>(Protocol.class);
    config
        .listeners()
        .forEach(
            entry ->
                byProtocol
                    .computeIfAbsent(entry.protocol(), unused -> new ArrayList<>())
                    .add(entry));
    OtlpTables otlp = config.file() == null ? OtlpTables.LOCAL : OtlpTables.NONE;
    List<Listener> listeners = new ArrayList<>();
    for (Map.Entry<Protocol, List<ListenerConfig>> entry : byProtocol.entrySet()) {
      listeners.addAll(
          switch (entry.getKey()) {
            case MQTT -> mqtt(entry.getValue(), ingest, config.dataDir().resolve("mqtt"));
            case HTTP -> http(entry.getValue(), ingest);
            case GRPC -> grpc(entry.getValue(), ingest, otlp);
            case KAFKA -> kafka(entry.getValue(), ingest);
          });
    }
    return List.copyOf(listeners);
  }

  private static List<Listener> mqtt(List<ListenerConfig> entries, Ingest ingest, Path scratch) {
    return List.of(
        new MqttListener(
            ingest,
            entries.stream().map(entry -> Doorman.open(entry.address(), ingest.limits())).toList(),
            BrokerLimits.DEFAULTS,
            scratch));
  }

  private static List<Listener> http(List<ListenerConfig> entries, Ingest ingest)
      throws IOException {
    IdempotencyKeys keys = IdempotencyKeys.load(ingest);
    return entries.stream()
        .<Listener>map(
            entry ->
                new RestListener(
                    ingest, keys, Doorman.open(entry.address(), ingest.limits()), List.of()))
        .toList();
  }

  private static List<Listener> grpc(List<ListenerConfig> entries, Ingest ingest, OtlpTables otlp) {
    return entries.stream()
        .<Listener>map(
            entry ->
                new GrpcListener(
                    ingest,
                    Doorman.open(entry.address(), ingest.limits()),
                    Services.grpc(ingest, otlp)))
        .toList();
  }

  private static List<Listener> kafka(List<ListenerConfig> entries, Ingest ingest)
      throws IOException {
    Producers producers = Producers.load(ingest);
    return entries.stream()
        .<Listener>map(
            entry ->
                new KafkaListener(
                    ingest,
                    producers,
                    Doorman.open(entry.address(), ingest.limits()),
                    entry.advertised()))
        .toList();
  }
}
