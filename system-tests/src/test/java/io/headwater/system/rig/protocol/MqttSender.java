package io.headwater.system.rig.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.PemFiles;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** HiveMQ's MQTT client, in both versions of the protocol. */
record MqttSender(Function<byte[], CompletableFuture<?>> publish, Runnable disconnect)
    implements ProtocolClient {
  static ProtocolClient version3(GatewayAddresses addresses, Login login, String table, int qos)
      throws IOException, ExecutionException, InterruptedException {
    Mqtt3AsyncClient client = builder(addresses, login).useMqttVersion3().buildAsync();
    var connect = client.connectWith();
    Login shown =
        login instanceof Login.Token token ? new Login.Password("token", token.text()) : login;
    if (shown instanceof Login.Password password) {
      connect =
          connect
              .simpleAuth()
              .username(password.name())
              .password(password.secret().getBytes(UTF_8))
              .applySimpleAuth();
    }
    connect.send().get();
    return new MqttSender(
        payload ->
            client.publishWith().topic(table).qos(MqttQos.fromCode(qos)).payload(payload).send(),
        client::disconnect);
  }

  static ProtocolClient version5(GatewayAddresses addresses, Login login, String table, int qos)
      throws IOException, ExecutionException, InterruptedException {
    Mqtt5AsyncClient client = builder(addresses, login).useMqttVersion5().buildAsync();
    var connect = client.connectWith();
    if (login instanceof Login.Password password) {
      connect =
          connect
              .simpleAuth()
              .username(password.name())
              .password(password.secret().getBytes(UTF_8))
              .applySimpleAuth();
    } else if (login instanceof Login.Token token) {
      connect =
          connect
              .userProperties()
              .add("Authorization", "Bearer " + token.text())
              .applyUserProperties();
    }
    connect.send().get();
    return new MqttSender(
        payload ->
            client
                .publishWith()
                .topic(table)
                .qos(MqttQos.fromCode(qos))
                .payload(payload)
                .send()
                .thenAccept(
                    result ->
                        result
                            .getError()
                            .ifPresent(
                                error -> {
                                  throw new CompletionException(error);
                                })),
        client::disconnect);
  }

  @Override
  public CompletableFuture<?> send(String json) {
    return publish.apply(json.getBytes(UTF_8));
  }

  @Override
  public void close() {
    disconnect.run();
  }

  private static MqttClientBuilder builder(GatewayAddresses addresses, Login login)
      throws IOException {
    MqttClientBuilder builder =
        MqttClient.builder()
            .identifier(UUID.randomUUID().toString())
            .serverHost(GatewayAddresses.HOST)
            .serverPort(addresses.port(Protocol.MQTT));
    if (addresses.ca() == null) {
      return builder;
    }
    return builder
        .sslConfig()
        .handshakeTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .trustManagerFactory(PemFiles.trust(addresses.ca()))
        .keyManagerFactory(
            login instanceof Login.Certificate own ? PemFiles.keys(own.cert(), own.key()) : null)
        .applySslConfig();
  }
}
