package io.headwater.core.testing;

import static org.awaitility.Awaitility.await;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.route.Router;
import io.headwater.core.source.Listener;
import io.headwater.core.watch.DeviceSummary;
import io.headwater.core.watch.Omission;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/**
 * What a listener needs around it for one test: a queue, an ingest with routes, and Vert.x. A
 * protocol's fixture extends it with that protocol's listener and clients.
 */
public class TestGateway implements AutoCloseable {
  public static final String TABLE = "main.iot.readings";
  public static final Duration TIMEOUT = Duration.ofSeconds(60);
  public static final Address ANY_PORT = new Address("127.0.0.1", 0);
  public static final Router NO_ROUTES = new Router(List.of(), null);

  private final TestQueue store;
  private final Router router;
  private final Limits limits;
  private final Vertx vertx = Vertx.vertx();
  private final List<String> deployments = new ArrayList<>();
  private final List<Listener> listeners = new ArrayList<>();
  private volatile Ingest ingest;

  /** Closes the queue when it is closed itself. */
  public TestGateway(TestQueue store, Router router, Limits limits) {
    this.store = store;
    this.router = router;
    this.limits = limits;
    this.ingest = store.ingest(router, limits);
  }

  public static ConditionFactory eventually() {
    return await().pollInterval(Duration.ofMillis(10)).atMost(TIMEOUT);
  }

  public final TestQueue store() {
    return store;
  }

  public final Ingest ingest() {
    return ingest;
  }

  public final Vertx vertx() {
    return vertx;
  }

  /** Starts a listener, and returns it once it listens. */
  public final <L extends Listener> L deploy(L listener) {
    deployments.add(vertx.deployVerticle(listener).await());
    listeners.add(listener);
    return listener;
  }

  /** The first port of the first listener. */
  public final int port() {
    return listeners.get(0).addresses().get(0).port();
  }

  /** The payloads in {@link #TABLE}, as text. */
  public final List<String> stored() {
    return store.payloads(TABLE);
  }

  public final long tally(RefusalCounts.Outcome outcome) {
    return ingest.refusals().get(outcome);
  }

  public final long omitted(Omission kind) {
    return ingest.devices().omissions().total(kind);
  }

  /** Each device's last refusal, as {@code device: reason}. */
  public final List<String> refusals() {
    return refused().map(device -> device.name() + ": " + device.lastRefusal().text()).toList();
  }

  /** One device's last refusal, if it has one. */
  public final List<String> refusals(String name) {
    return refused()
        .filter(device -> device.name().equals(name))
        .map(device -> device.lastRefusal().text())
        .toList();
  }

  /** Stops the listeners as the gateway does. */
  public final Future<Void> stop() {
    ingest.stopTaking();
    return Future.all(deployments.stream().map(vertx::undeploy).toList()).mapEmpty();
  }

  /** Stops the listeners, restarts the queue and makes a new ingest. The caller deploys anew. */
  public final void reopen() throws IOException {
    stop().await();
    deployments.clear();
    listeners.clear();
    store.restart();
    ingest = store.ingest(router, limits);
  }

  @Override
  public void close() throws IOException {
    store.gate().release();
    ingest.stopTaking();
    vertx.close().await();
    store.close();
  }

  private Stream<DeviceSummary> refused() {
    return ingest.devices().all().stream().filter(device -> device.lastRefusal() != null);
  }
}
