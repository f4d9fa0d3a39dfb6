package io.headwater.mqtt;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.ListenException;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.source.Listener;
import io.headwater.mqtt.connection.MqttServer;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.mqtt.sparkplug.SparkplugHost;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Serves MQTT 5 and 3.1.1 on any number of addresses, as one broker. */
public final class MqttListener extends VerticleBase implements Listener {
  private final Ingest ingest;
  private final List<ListenerPort> listenerPorts;
  private final BrokerLimits limits;
  private final Path scratchDirectory;
  private @Nullable SparkplugHost host;
  private volatile List<Address> bound = List.of();
  private volatile @Nullable MqttServer broker;

  /**
   * Prepares a listener. Nothing runs until it is deployed.
   *
   * @param listenerPorts one for each address, in the order of {@link #addresses}
   * @param scratchDirectory HiveMQ's home, so that it never turns to the temp directory
   */
  public MqttListener(
      Ingest ingest, List<ListenerPort> listenerPorts, BrokerLimits limits, Path scratchDirectory) {
    this.ingest = ingest;
    this.listenerPorts = List.copyOf(listenerPorts);
    this.limits = limits;
    this.scratchDirectory = scratchDirectory;
  }

  /** Makes the broker announce a Sparkplug host, if there is one. Call it before deploying. */
  public MqttListener announcing(@Nullable SparkplugHost sparkplugHost) {
    host = sparkplugHost;
    return this;
  }

  @Override
  public Protocol protocol() {
    return Protocol.MQTT;
  }

  @Override
  public List<Address> addresses() {
    return bound;
  }

  @Override
  public @Nullable String sampleCommand(String table, String quotedRow) {
    for (int i = 0; i < listenerPorts.size(); i++) {
      Endpoint endpoint = listenerPorts.get(i).endpoint();
      if (endpoint.isOpen() && !endpoint.websocket()) {
        Address address = bound.get(i).fromThisMachine();
        return "mosquitto_pub -h %s -p %s -q 1 -t %s -m %s"
            .formatted(address.host(), address.port(), table, quotedRow);
      }
    }
    return null;
  }

  @Override
  public Future<?> start() {
    return context.executeBlocking(this::startBroker, false);
  }

  @Override
  public Future<?> stop() {
    return context.executeBlocking(Executors.callable(this::stopBroker), false);
  }

  private MqttServer startBroker() throws ListenException {
    Executor workers = task -> context.executeBlocking(Executors.callable(task), false);
    MqttServer started = MqttServer.start(ingest, limits, scratchDirectory, workers);
    try {
      if (host != null) {
        started.announce(host.begin());
      }
      List<Address> addresses = new ArrayList<>();
      for (ListenerPort listenerPort : listenerPorts) {
        addresses.add(started.listen(listenerPort, listenerPorts));
      }
      bound = List.copyOf(addresses);
    } catch (ListenException | RuntimeException e) {
      started.stop();
      throw e;
    }
    broker = started;
    return started;
  }

  private void stopBroker() {
    MqttServer running = broker;
    if (running != null) {
      running.stop();
    }
  }
}
