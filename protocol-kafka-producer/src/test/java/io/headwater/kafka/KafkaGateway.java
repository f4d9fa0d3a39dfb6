package io.headwater.kafka;

import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.source.SocketListener;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestQueue;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A Kafka listener on a free port. */
final class KafkaGateway extends TestGateway {

  private final Limits limits;
  private final int maxProducers;
  private final @Nullable ListenerPort listenerPort;

  KafkaGateway(TestQueue store) throws IOException {
    this(store, Limits.DEFAULTS, 100);
  }

  KafkaGateway(TestQueue store, Limits limits, int maxProducers) throws IOException {
    this(store, limits, maxProducers, null);
  }

  /** With no port given, it lets anybody in and keeps its port over a restart. */
  KafkaGateway(
      TestQueue store, Limits limits, int maxProducers, @Nullable ListenerPort listenerPort)
      throws IOException {
    super(store, NO_ROUTES, limits);
    this.limits = limits;
    this.maxProducers = maxProducers;
    this.listenerPort = listenerPort;
    start(ANY_PORT);
  }

  /** Readings with accents and emoji, numbered from zero. */
  static List<String> readings(int count) {
    return IntStream.range(0, count)
        .mapToObj(n -> "{\"n\":" + n + ",\"at\":\"Zürich 🌡\"}")
        .toList();
  }

  static <T> T get(Future<T> future) throws Exception {
    return future.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  String address() {
    return "127.0.0.1:" + port();
  }

  /** Another listener on the same queue. */
  int listen(Address address, Address advertised) throws IOException {
    SocketListener listener =
        new SocketListener(
            ingest(),
            TestClients.openPort(address, limits),
            new KafkaProtocol(ProducerSequences.load(ingest()), advertised));
    return deploy(listener).addresses().get(0).port();
  }

  /** Keeps the decoding worker busy until the returned future is completed. */
  CompletableFuture<Void> occupyDecoder() {
    CompletableFuture<Void> release = new CompletableFuture<>();
    SocketListener.decodeWorker(vertx(), Protocol.KAFKA).executeBlocking(() -> get(release));
    return release;
  }

  /** Comes back on the same port. */
  void restart() throws IOException {
    Address address = new Address(ANY_PORT.host(), port());
    reopen();
    start(address);
  }

  private void start(Address address) throws IOException {
    deploy(
        new SocketListener(
            ingest(),
            listenerPort != null ? listenerPort : TestClients.openPort(address, limits),
            new KafkaProtocol(new ProducerSequences(ingest(), maxProducers), null)));
  }
}
