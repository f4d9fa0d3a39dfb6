package io.headwater.mqtt.connection;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.ListenException;
import io.headwater.core.source.Listener;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.mqtt.sparkplug.SparkplugHost;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Serves MQTT 5 and 3.1.1 on any number of addresses, as one broker. */
public final class MqttListener extends VerticleBase implements Listener {
  private final Ingest ingest;
  private final List<BrokerPort> ports;
  private final BrokerLimits limits;
  private final @Nullable SparkplugHost host;
  private volatile List<Address> bound = List.of();
  private volatile @Nullable MqttServer server;

  /** {@link #addresses} keeps the order of {@code ports}. The broker announces any {@code host}. */
  public MqttListener(
      Ingest ingest, List<BrokerPort> ports, BrokerLimits limits, @Nullable SparkplugHost host) {
    this.ingest = ingest;
    this.ports = List.copyOf(ports);
    this.limits = limits;
    this.host = host;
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
    for (int i = 0; i < ports.size(); i++) {
      if (ports.get(i).endpoint().isOpen() && !ports.get(i).websocket()) {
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
    MqttServer running = server;
    return running == null
        ? Future.succeededFuture()
        : context.executeBlocking(Executors.callable(running::stop), false);
  }

  private MqttServer startBroker() throws ListenException {
    Executor workers = task -> context.executeBlocking(Executors.callable(task), false);
    MqttServer started = new MqttServer(ingest, limits, host, workers);
    try {
      List<Address> addresses = new ArrayList<>();
      for (BrokerPort port : ports) {
        addresses.add(started.listen(port, ports));
      }
      bound = List.copyOf(addresses);
    } catch (ListenException | RuntimeException e) {
      started.stop();
      throw e;
    }
    server = started;
    return started;
  }
}
