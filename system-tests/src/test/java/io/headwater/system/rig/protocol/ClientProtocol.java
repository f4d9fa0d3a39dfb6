package io.headwater.system.rig.protocol;

import java.util.concurrent.CompletableFuture;

/**
 * The protocols that a gateway takes, each with a real client. The contracts and the campaign try
 * them all.
 */
public enum ClientProtocol {
  MQTT3,
  MQTT3_QOS2,
  MQTT5,
  MQTT5_QOS2,
  HTTP,
  /** With no retries, so that each refusal shows. */
  KAFKA,
  /** With the producer's defaults. */
  KAFKA_IDEMPOTENT,
  OTLP_GRPC,
  OTLP_HTTP,
  ZEROBUS,
  ZEROBUS_ARROW,
  BRIDGE;

  /** Throws if the gateway refuses the connection. Some clients connect only when they send. */
  public ProtocolClient connect(GatewayAddresses addresses, Login login, String table)
      throws Exception {
    return switch (this) {
      case MQTT3 -> MqttSender.version3(addresses, login, table, 1);
      case MQTT3_QOS2 -> MqttSender.version3(addresses, login, table, 2);
      case MQTT5 -> MqttSender.version5(addresses, login, table, 1);
      case MQTT5_QOS2 -> MqttSender.version5(addresses, login, table, 2);
      case HTTP -> new HttpSender(addresses, login, table);
      case KAFKA -> new KafkaSender(addresses, login, table, false);
      case KAFKA_IDEMPOTENT -> new KafkaSender(addresses, login, table, true);
      case OTLP_GRPC -> OtlpSender.overGrpc(addresses, login, table);
      case OTLP_HTTP -> OtlpSender.overHttp(addresses, login, table);
      case ZEROBUS -> new ZerobusSender(addresses, login, table);
      case ZEROBUS_ARROW -> new ArrowSender(addresses, login, table);
      case BRIDGE -> addresses.broker().client(table);
    };
  }

  /** Connects, sends one record and closes, on a thread of its own. Gives the {@link Outcome}. */
  public CompletableFuture<String> attempt(
      GatewayAddresses addresses, Login login, String table, String json) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (ProtocolClient client = connect(addresses, login, table)) {
            return Outcome.of(client, json);
          } catch (Exception refused) {
            return Outcome.of(refused);
          }
        },
        task -> new Thread(task, "attempt-" + this).start());
  }
}
