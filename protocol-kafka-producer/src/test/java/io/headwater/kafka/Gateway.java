package io.headwater.kafka;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.route.Router;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.QueueSettings;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** A listener on a real queue, for one test. */
final class Gateway implements AutoCloseable {
  static final String TABLE = "main.iot.readings";
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final QueueFixture store;
  private final Vertx vertx = Vertx.vertx();
  private final Limits limits;
  private final int maxProducers;
  private final ListenerPort listenerPort;
  private Ingest ingest;
  private String deployment;
  private int port;

  Gateway(Path directory) throws Exception {
    this(directory, QueueSettings.DEFAULTS, Limits.DEFAULTS, 100);
  }

  Gateway(Path directory, QueueSettings settings, Limits limits, int maxProducers)
      throws Exception {
    this(directory, settings, limits, maxProducers, null);
  }

  /** With no listener port, it lets anybody in and keeps its port over a restart. */
  Gateway(
      Path directory,
      QueueSettings settings,
      Limits limits,
      int maxProducers,
      ListenerPort listenerPort)
      throws Exception {
    this.listenerPort = listenerPort;
    this.store = new QueueFixture(directory, settings);
    this.limits = limits;
    this.maxProducers = maxProducers;
    start();
  }

  /** Readings with accents and emoji, numbered from zero. */
  static List<String> readings(int count) {
    return IntStream.range(0, count)
        .mapToObj(n -> "{\"n\":" + n + ",\"at\":\"Zürich 🌡\"}")
        .toList();
  }

  static <T> T get(Future<T> future) throws Exception {
    return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  int port() {
    return port;
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  Ingest ingest() {
    return ingest;
  }

  long tally(RefusalCounts.Outcome outcome) {
    return ingest.refusals().get(outcome);
  }

  List<String> payloads() {
    return store.payloads(TABLE);
  }

  /** Another listener on the same queue. */
  int listen(Address address, Address advertised) throws Exception {
    KafkaListener listener =
        new KafkaListener(
            ingest, Producers.load(ingest), ListenerPort.open(address, limits), advertised);
    get(vertx.deployVerticle(listener).toCompletionStage().toCompletableFuture());
    return listener.addresses().get(0).port();
  }

  /** Keeps the decoding worker busy until the returned future is completed. */
  CompletableFuture<Void> occupyDecoder() {
    CompletableFuture<Void> release = new CompletableFuture<>();
    vertx.createSharedWorkerExecutor(KafkaListener.DECODER).executeBlocking(() -> get(release));
    return release;
  }

  CompletableFuture<Void> stop() {
    ingest.stopTaking();
    return vertx.undeploy(deployment).toCompletionStage().toCompletableFuture();
  }

  /** Comes back on the same port. */
  void restart() throws Exception {
    get(stop());
    store.restart();
    start();
  }

  @Override
  public void close() throws IOException {
    store.gate().release();
    ingest.stopTaking();
    vertx.close().await();
    store.close();
  }

  private void start() throws Exception {
    ingest = store.ingest(new Router(List.of(), null), limits);
    KafkaListener listener =
        new KafkaListener(
            ingest,
            Producers.load(ingest, maxProducers),
            listenerPort != null
                ? listenerPort
                : ListenerPort.open(new Address("127.0.0.1", port), limits),
            null);
    deployment = get(vertx.deployVerticle(listener).toCompletionStage().toCompletableFuture());
    port = listener.addresses().get(0).port();
  }
}
