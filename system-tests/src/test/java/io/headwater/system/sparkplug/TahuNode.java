package io.headwater.system.sparkplug;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.core.testing.Await;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.tahu.SparkplugInvalidTypeException;
import org.eclipse.tahu.edge.EdgeClient;
import org.eclipse.tahu.edge.api.MetricHandler;
import org.eclipse.tahu.exception.TahuErrorCode;
import org.eclipse.tahu.exception.TahuException;
import org.eclipse.tahu.message.SparkplugBPayloadDecoder;
import org.eclipse.tahu.message.SparkplugBPayloadEncoder;
import org.eclipse.tahu.message.model.EdgeNodeDescriptor;
import org.eclipse.tahu.message.model.MessageType;
import org.eclipse.tahu.message.model.Metric;
import org.eclipse.tahu.message.model.Metric.MetricBuilder;
import org.eclipse.tahu.message.model.MetricDataType;
import org.eclipse.tahu.message.model.SparkplugBPayload;
import org.eclipse.tahu.message.model.SparkplugBPayload.SparkplugBPayloadBuilder;
import org.eclipse.tahu.message.model.SparkplugBPayloadMap.SparkplugBPayloadMapBuilder;
import org.eclipse.tahu.message.model.SparkplugDescriptor;
import org.eclipse.tahu.message.model.StatePayload;
import org.eclipse.tahu.message.model.Topic;
import org.eclipse.tahu.model.MqttServerDefinition;
import org.eclipse.tahu.mqtt.ClientCallback;
import org.eclipse.tahu.mqtt.MqttClientId;
import org.eclipse.tahu.mqtt.MqttServerName;
import org.eclipse.tahu.mqtt.MqttServerUrl;

/** An edge node on Eclipse Tahu's client, with one device whose metric goes by an alias. */
final class TahuNode implements MetricHandler, ClientCallback, AutoCloseable {
  static final String CLIENT = "plc";
  static final String SECRET = "a-secret-that-is-long-enough";

  private static final String DEVICE = "tank";

  private final EdgeNodeDescriptor node;
  private final EdgeClient client;
  private final AtomicBoolean hasConnected = new AtomicBoolean();
  private final AtomicInteger births = new AtomicInteger();

  /** It waits for its primary host, unless that is null. */
  TahuNode(String name, int port, String host) throws TahuException {
    node = new EdgeNodeDescriptor("plant", name);
    MqttServerDefinition server =
        new MqttServerDefinition(
            new MqttServerName(name),
            new MqttClientId(name, false),
            new MqttServerUrl("tcp://127.0.0.1:" + port),
            CLIENT,
            SECRET,
            60,
            getDeathTopic());
    client =
        new EdgeClient(this, node, List.of(DEVICE), host, true, 0L, List.of(server), this, null);
    Thread thread = new Thread(client, "tahu-" + name);
    thread.setDaemon(true);
    thread.start();
  }

  boolean isSending() {
    return client.isConnectedToPrimaryHost();
  }

  int births() {
    return births.get();
  }

  void awaitSending() {
    Await.until(node + " sends", this::isSending);
  }

  void send(int level) throws SparkplugInvalidTypeException {
    client.publishDeviceData(DEVICE, payload(level(level)));
  }

  @Override
  public Topic getDeathTopic() {
    return new Topic("spBv1.0", node, MessageType.NDEATH);
  }

  @Override
  public byte[] getDeathPayloadBytes() throws Exception {
    // This ends the client's loop, whose attempts to reconnect would keep its lock from close().
    if (hasConnected.getAndSet(true)) {
      throw new TahuException(TahuErrorCode.INTERNAL_ERROR, "the node connects only once");
    }
    return new SparkplugBPayloadEncoder().getBytes(payload(session()), false);
  }

  @Override
  public void publishBirthSequence() {
    try {
      client.publishNodeBirth(
          new SparkplugBPayloadMapBuilder().addMetric(session()).createPayload());
      client.publishDeviceBirth(DEVICE, payload(level(0)));
      births.incrementAndGet();
    } catch (SparkplugInvalidTypeException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public boolean hasMetric(SparkplugDescriptor descriptor, String name) {
    return true;
  }

  @Override
  public void messageArrived(
      MqttServerName server,
      MqttServerUrl url,
      MqttClientId id,
      String topic,
      MqttMessage message) {
    // Not on Paho's thread, which the client's own thread may be waiting for.
    new Thread(() -> obey(topic, message.getPayload())).start();
  }

  private void obey(String topic, byte[] payload) {
    try {
      if (topic.startsWith("spBv1.0/STATE/")) {
        client.handleStateMessage(
            topic.split("/", -1)[2], new ObjectMapper().readValue(payload, StatePayload.class));
      } else if (topic.contains("/NCMD/")) {
        Metric command =
            new SparkplugBPayloadDecoder().buildFromByteArray(payload, null).getMetrics().get(0);
        if (command.getName().equals("Node Control/Rebirth") && command.getValue().equals(true)) {
          client.handleRebirthRequest(true);
        }
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void connectionLost(
      MqttServerName server, MqttServerUrl url, MqttClientId id, Throwable cause) {}

  @Override
  public void connectComplete(
      boolean reconnect, MqttServerName server, MqttServerUrl url, MqttClientId id) {}

  @Override
  public void shutdown() {}

  @Override
  public void close() {
    client.shutdown();
  }

  private static Metric session() throws SparkplugInvalidTypeException {
    return new MetricBuilder("bdSeq", MetricDataType.Int64, 0L).createMetric();
  }

  private static Metric level(int value) throws SparkplugInvalidTypeException {
    return new MetricBuilder("level", MetricDataType.Int32, value).createMetric();
  }

  private static SparkplugBPayload payload(Metric metric) {
    return new SparkplugBPayloadBuilder().addMetric(metric).createPayload();
  }
}
