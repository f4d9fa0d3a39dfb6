package io.headwater.system.speed;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Kafka's Java producers with their default settings, fed by the caller's thread. */
final class Producers implements AutoCloseable {
  /** More than a producer can have on the wire, and less than its buffer, so none runs dry. */
  private static final int WINDOW = 5000;

  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private record Member(KafkaProducer<byte[], byte[]> producer, AtomicInteger inFlight) {}

  private final List<Member> members = new ArrayList<>();
  private final String topic;
  private final NumberedReadings readings;
  private volatile @Nullable Exception failure;

  Producers(int port, int count, String topic, NumberedReadings readings) {
    this.topic = topic;
    this.readings = readings;
    Map<String, Object> settings = Map.of("bootstrap.servers", "127.0.0.1:" + port);
    for (int i = 0; i < count; i++) {
      members.add(
          new Member(
              new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()),
              new AtomicInteger()));
    }
  }

  /** Sends for a time, and returns the acks once the last has come. */
  long flood(Duration duration) {
    long sent = 0;
    long startNanos = System.nanoTime();
    while (System.nanoTime() - startNanos < duration.toNanos()) {
      for (Member member : members) {
        sent += topUp(member);
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    members.forEach(member -> member.producer().flush());
    assertThat(failure).isNull();
    return sent;
  }

  @Override
  public void close() {
    members.forEach(member -> member.producer().close());
  }

  private int topUp(Member member) {
    int room = WINDOW - member.inFlight().get();
    member.inFlight().addAndGet(room);
    for (int i = 0; i < room; i++) {
      member
          .producer()
          .send(
              new ProducerRecord<>(topic, readings.next()),
              (stored, error) -> {
                member.inFlight().decrementAndGet();
                if (error != null) {
                  failure = error;
                }
              });
    }
    return room;
  }
}
