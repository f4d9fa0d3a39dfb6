package io.headwater.app.cli.demo;

import io.headwater.core.model.Protocol;
import io.headwater.core.source.ListenerConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Simulated devices, a thread each. A device that gets no ack sends again, as real ones do. */
final class SimulatedFleet implements AutoCloseable {
  static final String TABLE = "main.iot.readings";
  static final int DEVICES_EACH = 3;
  static final int READINGS_EACH = 200;

  private static final long READING_PERIOD_MILLIS = 15;
  private static final long RETRY_MILLIS = 200;

  private final List<Thread> devices = new ArrayList<>();
  private final Map<String, Protocol> acknowledged = new ConcurrentHashMap<>();
  private final CountDownLatch stop = new CountDownLatch(1);
  private volatile String lastError = "none";

  SimulatedFleet(List<ListenerConfig> listeners) {
    for (ListenerConfig listener : listeners) {
      for (int number = 1; number <= DEVICES_EACH; number++) {
        String name = listener.protocol().label() + "-sensor-" + number;
        Thread device = new Thread(() -> run(listener, name), name);
        device.setDaemon(true);
        devices.add(device);
      }
    }
  }

  void start() {
    devices.forEach(Thread::start);
  }

  int totalReadings() {
    return devices.size() * READINGS_EACH;
  }

  /** The acknowledged readings, each as {@code device/number}. */
  Set<String> acknowledged() {
    return Set.copyOf(acknowledged.keySet());
  }

  int acknowledgedBy(Protocol protocol) {
    return Collections.frequency(acknowledged.values(), protocol);
  }

  String lastError() {
    return lastError;
  }

  @Override
  public void close() {
    stop.countDown();
  }

  private void run(ListenerConfig listener, String name) {
    try (DeviceClient client = DeviceClient.open(listener.protocol(), listener.address(), name)) {
      int number = 1;
      long pauseMillis = 0;
      while (number <= READINGS_EACH && !stop.await(pauseMillis, TimeUnit.MILLISECONDS)) {
        try {
          client.send(TABLE, reading(listener.protocol(), name, number));
          acknowledged.put(name + "/" + number++, listener.protocol());
          pauseMillis = READING_PERIOD_MILLIS;
        } catch (IOException e) {
          lastError = name + ": " + e;
          pauseMillis = RETRY_MILLIS;
        }
      }
    } catch (IOException | InterruptedException e) {
      lastError = name + ": " + e;
    }
  }

  private static String reading(Protocol protocol, String device, int number) {
    double celsius = 21 + 4 * Math.sin(number / 30.0 + device.hashCode());
    return String.format(
        Locale.ROOT,
        "{\"protocol\":\"%s\",\"device\":\"%s\",\"reading\":%d,\"celsius\":%.1f}",
        protocol.label(),
        device,
        number,
        celsius);
  }
}
