package io.headwater.system.campaign;

import io.headwater.core.testing.Await;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.RecordTag;
import io.headwater.system.rig.protocol.BridgedBroker;
import io.headwater.system.rig.protocol.ClientProtocol;
import io.headwater.system.rig.protocol.GatewayAddresses;
import io.headwater.system.rig.protocol.Login;
import io.headwater.system.rig.protocol.ProtocolClient;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A thread for each protocol, which sends numbered records as fast as they are acknowledged. */
final class Load implements AutoCloseable {
  static final List<String> TABLES = List.of("main.iot.even", "main.iot.odd");

  private static final int IN_FLIGHT = 4;
  private static final int NOISE_LENGTH = 532;

  private final Map<ClientProtocol, SenderOutcomes> accounts = new EnumMap<>(ClientProtocol.class);
  private final List<Thread> threads = new ArrayList<>();
  private final LongAdder rowsArrived = new LongAdder();
  private final BridgedBroker broker;
  private volatile boolean isRunning;

  Load(Path directory) throws IOException {
    broker = new BridgedBroker(directory.resolve("broker"));
    Stream.of(ClientProtocol.values())
        .forEach(protocol -> accounts.put(protocol, new SenderOutcomes()));
  }

  /** What the gateway's config needs for it. */
  String settings() {
    return broker.settings();
  }

  /** Returns once every sender has had an ack from this process. */
  void start(GatewayProcess gateway) {
    GatewayAddresses addresses = new GatewayAddresses(gateway.ports(), null, broker);
    Map<ClientProtocol, Integer> before = new EnumMap<>(ClientProtocol.class);
    isRunning = true;
    accounts.forEach(
        (protocol, account) -> {
          before.put(protocol, account.acknowledged());
          threads.add(new Thread(() -> run(protocol, addresses), "sender-" + protocol));
        });
    threads.forEach(Thread::start);
    before.forEach(
        (protocol, old) ->
            Await.until(
                protocol + " is acknowledged", () -> accounts.get(protocol).acknowledged() > old));
  }

  void stop() throws InterruptedException {
    isRunning = false;
    threads.forEach(Thread::interrupt);
    for (Thread thread : threads) {
      thread.join();
    }
    threads.clear();
  }

  /** Stops for good. The broker ends too, since it would send again what has no ack. */
  void finish() throws IOException, InterruptedException {
    stop();
    broker.close();
  }

  /** Takes the rows that a destination stores. */
  Consumer<String> arrivalsAt(String destination) {
    return row -> {
      RecordTag tag = RecordTag.in(row);
      String id = new JsonObject(row).getString("hw_id");
      accounts.get(ClientProtocol.valueOf(tag.sender())).deliver(destination, tag.number(), id);
      rowsArrived.increment();
    };
  }

  long rowsArrived() {
    return rowsArrived.sum();
  }

  long acknowledged() {
    return accounts.values().stream().mapToLong(SenderOutcomes::acknowledged).sum();
  }

  Map<ClientProtocol, SenderOutcomes.Figures> figures(String destination) {
    Map<ClientProtocol, SenderOutcomes.Figures> figures = new EnumMap<>(ClientProtocol.class);
    accounts.forEach((protocol, account) -> figures.put(protocol, account.figures(destination)));
    return figures;
  }

  SenderOutcomes.Figures total(String destination) {
    return figures(destination).values().stream()
        .reduce(SenderOutcomes.Figures.ZERO, SenderOutcomes.Figures::plus);
  }

  @Override
  public void close() throws IOException {
    broker.close();
  }

  private void run(ClientProtocol protocol, GatewayAddresses addresses) {
    String table = TABLES.get(protocol.ordinal() % TABLES.size());
    while (isRunning) {
      try (ProtocolClient client = protocol.connect(addresses, Login.NONE, table)) {
        while (isRunning) {
          CompletableFuture.allOf(
                  Stream.generate(() -> send(protocol, client))
                      .limit(IN_FLIGHT)
                      .toArray(CompletableFuture<?>[]::new))
              .get();
        }
      } catch (Exception refused) {
        // What was not acknowledged was not promised. Connect again, unless this is the stop.
      }
    }
  }

  private CompletableFuture<?> send(ClientProtocol protocol, ProtocolClient client) {
    SenderOutcomes account = accounts.get(protocol);
    int number = account.nextNumber();
    return client
        .send(new RecordTag(protocol.name(), number).json(NOISE_LENGTH))
        .thenRun(() -> account.acknowledge(number));
  }
}
