package io.headwater.system.campaign;

import io.headwater.system.rig.GatewayProcess;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** One connection of a real client to the gateway. To add a protocol, add to {@link #ALL}. */
interface Client extends AutoCloseable {
  /** The campaign's senders, by name. */
  Map<String, Connector> ALL =
      Map.of(
          "mqtt3-qos1", MqttClients.version3(1),
          "mqtt3-qos2", MqttClients.version3(2),
          "mqtt5-qos1", MqttClients.version5(1),
          "mqtt5-qos2", MqttClients.version5(2),
          "http", HttpPoster::new,
          "kafka", KafkaClient::new);

  /** Opens connections. */
  @FunctionalInterface
  interface Connector {
    Client connect(GatewayProcess gateway) throws ExecutionException, InterruptedException;
  }

  /** Succeeds if and only if the gateway acknowledged the record. */
  CompletableFuture<?> send(String table, String json);

  /** Waits for nothing, since the gateway may be dead. */
  @Override
  void close();
}
