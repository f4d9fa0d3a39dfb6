package io.headwater.app.run;

import io.headwater.app.access.AccessControl;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.source.Connector;
import io.headwater.core.source.ConnectorConfig;
import io.headwater.core.source.Listener;
import io.headwater.core.source.ListenerConfig;
import io.headwater.core.source.PathService;
import io.headwater.core.source.SourceConfig;
import io.headwater.core.source.SourceContext;
import io.headwater.core.source.TableSchemas;
import io.headwater.core.status.ConnectorStatus;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The listeners and connectors of a running gateway. */
public final class RunningSources implements SourceContext {
  private final Vertx vertx;
  private final OpenStore store;
  private final AccessControl access;
  private final TableSchemas tableSchemas;
  private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();
  private final List<String> listenerDeployments = new CopyOnWriteArrayList<>();
  private final Map<ConnectorConfig, Running> connectors = new ConcurrentHashMap<>();
  private volatile List<Listener> listeners = List.of();

  private record Running(Connector connector, String deployment) {}

  RunningSources(Vertx vertx, OpenStore store, AccessControl access, TableSchemas tableSchemas) {
    this.tableSchemas = tableSchemas;
    this.vertx = vertx;
    this.store = store;
    this.access = access;
  }

  /** The listeners; none until all of them listen. */
  public List<Listener> listeners() {
    return listeners;
  }

  public <T extends ConnectorStatus> List<T> statuses(Class<T> type) {
    return connectors.values().stream()
        .map(running -> running.connector().status())
        .filter(type::isInstance)
        .map(type::cast)
        .sorted(Comparator.comparing(ConnectorStatus::name))
        .toList();
  }

  /** Blocks while it makes the listeners. The future succeeds once all of them listen. */
  Future<?> startListeners() throws IOException {
    List<Listener> made = new ArrayList<>();
    for (SourceConfig source : store.config().sources()) {
      made.addAll(source.createListeners(this));
    }
    List<Future<?>> starts = new ArrayList<>();
    made.forEach(one -> starts.add(vertx.deployVerticle(one).map(listenerDeployments::add)));
    return Future.join(starts).map(started -> listeners = List.copyOf(made));
  }

  /** Stops the connectors that are gone or changed, then starts the new ones. */
  Future<?> applyConfig(List<ConnectorConfig> wanted) {
    List<Future<?>> stops = new ArrayList<>();
    connectors.forEach(
        (config, running) -> {
          if (!wanted.contains(config)) {
            connectors.remove(config);
            stops.add(vertx.undeploy(running.deployment()));
          }
        });
    return Future.join(stops).transform(stopped -> Future.join(startNew(wanted)));
  }

  Future<?> stop() {
    return Future.join(
        applyConfig(List.of()),
        Future.join(listenerDeployments.stream().map(vertx::undeploy).toList()));
  }

  @Override
  public Ingest ingest() {
    return store.ingest();
  }

  @Override
  public MachineClock clock() {
    return store.clock();
  }

  @Override
  public ListenerPort port(ListenerConfig listener) throws IOException {
    return access.listenerPort(listener);
  }

  @Override
  public List<PathService> httpServices() {
    return store.config().sources().stream()
        .flatMap(source -> source.httpServices(ingest()).stream())
        .toList();
  }

  @Override
  public TableSchemas tableSchemas() {
    return tableSchemas;
  }

  @Override
  public <T> void share(Class<T> type, T value) {
    shared.put(type, value);
  }

  @Override
  public <T> @Nullable T shared(Class<T> type) {
    return type.cast(shared.get(type));
  }

  private List<Future<?>> startNew(List<ConnectorConfig> wanted) {
    List<Future<?>> starts = new ArrayList<>();
    for (ConnectorConfig config : wanted) {
      if (!connectors.containsKey(config)) {
        Connector connector = config.create(this);
        Future<String> deployed = vertx.deployVerticle(connector);
        starts.add(deployed.onSuccess(id -> connectors.put(config, new Running(connector, id))));
      }
    }
    return starts;
  }
}
