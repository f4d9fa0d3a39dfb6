package io.headwater.system.listeners;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.databricks.zerobus.ZerobusSdk;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.Limits;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.source.SocketListener;
import io.headwater.core.source.TableSchemas;
import io.headwater.core.testing.TestClients;
import io.headwater.kafka.KafkaProtocol;
import io.headwater.kafka.ProducerSequences;
import io.headwater.rest.IdempotencyKeys;
import io.headwater.rest.RestProtocol;
import io.headwater.storage.QueueFixture;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Other people's OAuth clients get their tokens from the HTTP listener. */
class TokenClientsTest {
  private static final String TABLE = "main.iot.readings";
  private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
  private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.";

  @TempDir Path directory;
  private final Vertx vertx = Vertx.vertx();
  private final TestClients testClients = new TestClients();
  private QueueFixture store;
  private Ingest ingest;
  private String http;

  @BeforeEach
  void start() throws IOException {
    store = new QueueFixture(directory);
    ingest = store.ingest();
    SocketListener listener =
        new SocketListener(
            ingest,
            listenerPort(),
            new RestProtocol(IdempotencyKeys.load(ingest), List.of(), TableSchemas.HIDDEN));
    vertx.deployVerticle(listener).await();
    http = "http://" + listener.addresses().get(0);
  }

  @AfterEach
  void stop() throws IOException {
    System.clearProperty(ALLOWED_URLS);
    vertx.close().await();
    store.close();
  }

  @Test
  void kafkasLoginHandlerGetsATokenAndProduces() throws Exception {
    SocketListener kafka =
        new SocketListener(
            ingest, listenerPort(), new KafkaProtocol(ProducerSequences.load(ingest), null));
    vertx.deployVerticle(kafka).await();
    System.setProperty(ALLOWED_URLS, http + "/oidc/v1/token");
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            kafka.addresses().get(0).toString(),
            "security.protocol",
            "SASL_PLAINTEXT",
            "sasl.mechanism",
            "OAUTHBEARER",
            "sasl.login.callback.handler.class",
            OAUTH + "OAuthBearerLoginCallbackHandler",
            "sasl.oauthbearer.jwt.validator.class",
            OAUTH + "ClientJwtValidator",
            "sasl.jaas.config",
            OAUTH + "OAuthBearerLoginModule required;",
            "sasl.oauthbearer.token.endpoint.url",
            http + "/oidc/v1/token",
            "sasl.oauthbearer.client.credentials.client.id",
            "meter",
            "sasl.oauthbearer.client.credentials.client.secret",
            TestClients.METER_PASSWORD);
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>(TABLE, "{}")).get(60, TimeUnit.SECONDS);
    }
    assertThat(store.records(TABLE).get(0).envelope().sender().client()).isEqualTo("meter");
  }

  @Test
  void theZerobusSdkGetsATokenForItsTableAlone() throws Exception {
    CompletableFuture<String> presented = new CompletableFuture<>();
    HttpServer stream =
        vertx
            .createHttpServer()
            .requestHandler(
                request -> {
                  presented.complete(request.getHeader("authorization"));
                  request
                      .response()
                      .putHeader("content-type", "application/grpc")
                      .putHeader("grpc-status", "3")
                      .end();
                })
            .listen(0, "127.0.0.1")
            .await();
    try (ZerobusSdk sdk = new ZerobusSdk("http://127.0.0.1:" + stream.actualPort(), http)) {
      assertThatThrownBy(
              () ->
                  sdk.createJsonStream("main.hr.pay", "pump", TestClients.PUMP_SECRET)
                      .get(60, TimeUnit.SECONDS))
          .hasMessageContaining("invalid_authorization_details");
      assertThatThrownBy(
              () ->
                  sdk.createJsonStream(TABLE, "pump", TestClients.PUMP_SECRET)
                      .get(60, TimeUnit.SECONDS))
          .isInstanceOf(ExecutionException.class);
    }
    assertThat(presented).isCompleted();
    assertThat(insert(TABLE, presented.join())).isEqualTo(200);
    assertThat(insert("main.iot.other", presented.join())).isEqualTo(403);
  }

  private ListenerPort listenerPort() {
    return testClients.listenerPort(null, false, Limits.DEFAULTS);
  }

  private int insert(String table, String authorization) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(http + "/zerobus/v1/tables/" + table + "/insert"))
            .header("Authorization", authorization)
            .POST(HttpRequest.BodyPublishers.ofString("{}"))
            .build();
    return HttpClient.newHttpClient()
        .send(request, HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }
}
