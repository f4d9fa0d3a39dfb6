package io.headwater.system.campaign;

import io.headwater.core.model.Protocol;
import io.headwater.system.rig.GatewayProcess;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Kafka's Java producer with its defaults, which are idempotent. */
final class KafkaClient implements Client {
  private final KafkaProducer<String, String> producer;

  KafkaClient(GatewayProcess gateway) {
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", "127.0.0.1:" + gateway.port(Protocol.KAFKA)),
            new StringSerializer(),
            new StringSerializer());
  }

  @Override
  public CompletableFuture<?> send(String table, String json) {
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
    return acknowledged;
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
