package io.headwater.system.campaign;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.Json;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.Patience;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** A thread for each sender, which sends numbered records as fast as they are acknowledged. */
final class Load {
  static final List<String> TABLES = List.of("main.iot.even", "main.iot.odd");
  static final String COLUMNS = "sender STRING, n BIGINT, noise STRING";

  private static final int IN_FLIGHT = 6;
  private static final int NOISE_BYTES = 400;

  private final Map<String, Account> accounts = new TreeMap<>();
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean isRunning;

  Load() {
    Client.ALL.keySet().forEach(name -> accounts.put(name, new Account()));
  }

  /** Returns once every sender has had an ack from this process. */
  void start(GatewayProcess gateway) {
    Map<String, Account.Figures> before = figures();
    isRunning = true;
    for (String name : accounts.keySet()) {
      threads.add(new Thread(() -> run(name, gateway), "sender-" + name));
    }
    threads.forEach(Thread::start);
    before.forEach(
        (name, old) ->
            Patience.until(
                name + " is acknowledged",
                () -> accounts.get(name).figures().acknowledged() > old.acknowledged()));
  }

  void stop() throws InterruptedException {
    isRunning = false;
    threads.forEach(Thread::interrupt);
    for (Thread thread : threads) {
      thread.join();
    }
    threads.clear();
  }

  /** Takes a row that the destination stored. */
  void arrived(String json) {
    try {
      JsonNode row = Json.MAPPER.readTree(json);
      accounts.get(row.required("sender").asText()).deliver(row.required("n").asInt());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Map<String, Account.Figures> figures() {
    Map<String, Account.Figures> figures = new TreeMap<>();
    accounts.forEach((name, account) -> figures.put(name, account.figures()));
    return figures;
  }

  Account.Figures total() {
    return figures().values().stream().reduce(Account.Figures.ZERO, Account.Figures::plus);
  }

  private void run(String name, GatewayProcess gateway) {
    while (isRunning) {
      try (Client client = Client.ALL.get(name).connect(gateway)) {
        while (isRunning) {
          CompletableFuture.allOf(
                  Stream.generate(() -> send(name, client))
                      .limit(IN_FLIGHT)
                      .toArray(CompletableFuture<?>[]::new))
              .get();
        }
      } catch (ExecutionException | InterruptedException | RuntimeException refused) {
        // What was not acknowledged was not promised. Connect again, unless this is the stop.
      }
    }
  }

  private CompletableFuture<?> send(String name, Client client) {
    Account account = accounts.get(name);
    int number = account.nextNumber();
    byte[] noise = new byte[NOISE_BYTES];
    ThreadLocalRandom.current().nextBytes(noise);
    String json =
        "{\"sender\":\"%s\",\"n\":%d,\"noise\":\"%s\"}"
            .formatted(name, number, Base64.getEncoder().encodeToString(noise));
    return client
        .send(TABLES.get(number % TABLES.size()), json)
        .thenRun(() -> account.acknowledge(number));
  }
}
