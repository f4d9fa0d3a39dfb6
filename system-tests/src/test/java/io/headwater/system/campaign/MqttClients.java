package io.headwater.system.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import io.headwater.core.model.Protocol;
import io.headwater.system.rig.GatewayProcess;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** HiveMQ's MQTT client, in both versions of the protocol. */
final class MqttClients {
  private MqttClients() {}

  private record Connection(
      BiFunction<String, byte[], CompletableFuture<?>> publish, Runnable disconnect)
      implements Client {
    @Override
    public CompletableFuture<?> send(String table, String json) {
      return publish.apply(table, json.getBytes(UTF_8));
    }

    @Override
    public void close() {
      disconnect.run();
    }
  }

  static Client.Connector version3(int qos) {
    return gateway -> {
      Mqtt3AsyncClient client = builder(gateway).useMqttVersion3().buildAsync();
      client.connect().get();
      return new Connection(
          (topic, payload) ->
              client.publishWith().topic(topic).qos(MqttQos.fromCode(qos)).payload(payload).send(),
          client::disconnect);
    };
  }

  static Client.Connector version5(int qos) {
    return gateway -> {
      Mqtt5AsyncClient client = builder(gateway).useMqttVersion5().buildAsync();
      client.connect().get();
      return new Connection(
          (topic, payload) ->
              client
                  .publishWith()
                  .topic(topic)
                  .qos(MqttQos.fromCode(qos))
                  .payload(payload)
                  .send()
                  .thenAccept(result -> assertThat(result.getError()).isEmpty()),
          client::disconnect);
    };
  }

  private static MqttClientBuilder builder(GatewayProcess gateway) {
    return MqttClient.builder()
        .identifier(UUID.randomUUID().toString())
        .serverHost("127.0.0.1")
        .serverPort(gateway.port(Protocol.MQTT));
  }
}
