package io.headwater.system.rig.protocol;

import io.headwater.core.model.Protocol;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's Java producer. */
final class KafkaSender implements ProtocolClient {
  private static final String MODULES = "org.apache.kafka.common.security.";

  private final KafkaProducer<String, String> producer;
  private final String table;

  KafkaSender(GatewayAddresses addresses, Login login, String table, boolean retries)
      throws IOException {
    this.table = table;
    Map<String, Object> settings = new HashMap<>(signIn(login));
    settings.put("bootstrap.servers", GatewayAddresses.HOST + ":" + addresses.port(Protocol.KAFKA));
    settings.put(
        "security.protocol",
        (settings.containsKey("sasl.mechanism") ? "SASL_" : "")
            + (addresses.ca() == null ? "PLAINTEXT" : "SSL"));
    if (addresses.ca() != null) {
      settings.put("ssl.truststore.type", "PEM");
      settings.put("ssl.truststore.location", addresses.ca().toString());
    }
    if (!retries) {
      settings.put("retries", 0);
      settings.put("max.request.size", 16 * Sizes.MB);
    }
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  @Override
  public CompletableFuture<?> send(String json) {
    CompletableFuture<Void> acknowledged = new CompletableFuture<>();
    producer.send(
        new ProducerRecord<>(table, json),
        (metadata, failure) -> {
          if (failure == null) {
            acknowledged.complete(null);
          } else {
            acknowledged.completeExceptionally(failure);
          }
        });
    failOnceSignInFails(acknowledged);
    return acknowledged;
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  /** A producer that is refused as it reconnects holds its records, and only counts the refusal. */
  private void failOnceSignInFails(CompletableFuture<Void> acknowledged) {
    CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run)
        .execute(
            () -> {
              if (acknowledged.isDone()) {
                return;
              }
              if (producer.metrics().values().stream().anyMatch(KafkaSender::showsFailedSignIn)) {
                acknowledged.completeExceptionally(new SaslAuthenticationException("on reconnect"));
              } else {
                failOnceSignInFails(acknowledged);
              }
            });
  }

  private static boolean showsFailedSignIn(Metric metric) {
    return metric.metricName().name().equals("failed-authentication-total")
        && (double) metric.metricValue() > 0;
  }

  private static Map<String, Object> signIn(Login login) throws IOException {
    if (login instanceof Login.Password password) {
      return Map.of(
          "sasl.mechanism",
          "PLAIN",
          "sasl.jaas.config",
          "%splain.PlainLoginModule required username=\"%s\" password=\"%s\";"
              .formatted(MODULES, password.name(), password.secret()));
    } else if (login instanceof Login.Token token) {
      return Map.of(
          "sasl.mechanism",
          "OAUTHBEARER",
          "sasl.login.callback.handler.class",
          GivenToken.class,
          "sasl.jaas.config",
          "%soauthbearer.OAuthBearerLoginModule required token=\"%s\";"
              .formatted(MODULES, token.text()));
    } else if (login instanceof Login.Certificate own) {
      return Map.of(
          "ssl.keystore.type", "PEM",
          "ssl.keystore.certificate.chain", Files.readString(own.cert()),
          "ssl.keystore.key", Files.readString(own.key()));
    }
    return Map.of();
  }
}
