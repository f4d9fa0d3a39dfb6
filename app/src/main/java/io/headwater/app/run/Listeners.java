package io.headwater.app.run;

import io.headwater.app.access.AccessControl;
import io.headwater.app.config.Config;
import io.headwater.app.config.ListenerConfig;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Listener;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.ListenerPort;
import io.headwater.grpc.GrpcListener;
import io.headwater.kafka.KafkaListener;
import io.headwater.kafka.Producers;
import io.headwater.mqtt.MqttListener;
import io.headwater.mqtt.sparkplug.SparkplugHost;
import io.headwater.rest.IdempotencyKeys;
import io.headwater.rest.RestListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the verticles for the configured listeners. A protocol with none is not even loaded. */
final class Listeners {
  private final Config config;
  private final Ingest ingest;
  private final AccessControl accessControl;
  private final List<Listener> made = new ArrayList<>();

  private Listeners(Config config, Ingest ingest, AccessControl accessControl) {
    this.config = config;
    this.ingest = ingest;
    this.accessControl = accessControl;
  }

  static List<Listener> create(
      Config config, Ingest ingest, AccessControl accessControl, @Nullable SparkplugHost host)
      throws IOException {
    Listeners listeners = new Listeners(config, ingest, accessControl);
    for (Protocol protocol : Protocol.values()) {
      List<ListenerConfig> entries =
          config.listeners().stream().filter(entry -> entry.protocol() == protocol).toList();
      if (!entries.isEmpty()) {
        switch (protocol) {
          case MQTT -> listeners.mqtt(entries, host);
          case HTTP -> listeners.http(entries);
          case KAFKA -> listeners.kafka(entries);
          case GRPC -> listeners.grpc(entries);
        }
      }
    }
    return List.copyOf(listeners.made);
  }

  private void mqtt(List<ListenerConfig> entries, @Nullable SparkplugHost host) throws IOException {
    List<ListenerPort> listenerPorts = new ArrayList<>();
    for (ListenerConfig entry : entries) {
      listenerPorts.add(accessControl.listenerPort(entry));
    }
    made.add(
        new MqttListener(
                ingest, listenerPorts, config.brokerLimits(), config.dataDir().resolve("mqtt"))
            .announcing(host));
  }

  private void http(List<ListenerConfig> entries) throws IOException {
    IdempotencyKeys keys = IdempotencyKeys.load(ingest);
    for (ListenerConfig entry : entries) {
      made.add(
          new RestListener(
              ingest,
              keys,
              accessControl.listenerPort(entry),
              Services.http(ingest, config.otlp())));
    }
  }

  private void kafka(List<ListenerConfig> entries) throws IOException {
    Producers producers = Producers.load(ingest);
    for (ListenerConfig entry : entries) {
      made.add(
          new KafkaListener(
              ingest, producers, accessControl.listenerPort(entry), entry.advertised()));
    }
  }

  private void grpc(List<ListenerConfig> entries) throws IOException {
    for (ListenerConfig entry : entries) {
      made.add(
          new GrpcListener(
              ingest, accessControl.listenerPort(entry), Services.grpc(ingest, config)));
    }
  }
}
