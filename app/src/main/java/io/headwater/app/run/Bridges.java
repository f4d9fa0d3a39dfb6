package io.headwater.app.run;

import io.headwater.core.ingest.Ingest;
import io.headwater.mqtt.bridge.Bridge;
import io.headwater.mqtt.bridge.BridgeHealth;
import io.headwater.mqtt.bridge.BridgeSettings;
import io.headwater.mqtt.sparkplug.SparkplugHost;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The bridges that run. */
public final class Bridges {
  private final Vertx vertx;
  private final Ingest ingest;
  private final @Nullable SparkplugHost host;
  private final Map<BridgeSettings, Bridge> running = new ConcurrentHashMap<>();

  Bridges(Vertx vertx, Ingest ingest, @Nullable SparkplugHost host) {
    this.host = host;
    this.vertx = vertx;
    this.ingest = ingest;
  }

  public List<BridgeHealth> health() {
    return running.values().stream()
        .map(Bridge::health)
        .sorted(Comparator.comparing(BridgeHealth::name))
        .toList();
  }

  /**
   * Stops those that are gone or changed, then starts the new. The others keep their connections.
   */
  Future<?> applyConfig(List<BridgeSettings> wanted) {
    List<Future<?>> stops = new ArrayList<>();
    running.forEach(
        (settings, bridge) -> {
          if (!wanted.contains(settings)) {
            running.remove(settings);
            stops.add(vertx.undeploy(bridge.deploymentID()));
          }
        });
    return Future.join(stops)
        .transform(
            stopped ->
                Future.join(
                    wanted.stream()
                        .filter(settings -> !running.containsKey(settings))
                        .map(this::start)
                        .toList()));
  }

  private Future<?> start(BridgeSettings settings) {
    Bridge bridge = new Bridge(ingest, settings, host);
    return vertx.deployVerticle(bridge).onSuccess(id -> running.put(settings, bridge));
  }
}
