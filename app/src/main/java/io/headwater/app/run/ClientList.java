package io.headwater.app.run;

import io.headwater.app.access.ClientsFile;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.Clients;
import io.headwater.core.model.TableName;
import io.headwater.storage.RocksQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The clients that are in force: those last read from their file, and those of the config that have
 * other names. Thread-safe; reading blocks.
 */
public final class ClientList {
  private final ClientsFile file;
  private final RocksQueue queue;
  private final Clients clients = new Clients();
  private volatile String grantsText = "";
  private List<Client> ofFile = List.of();
  private List<Client> ofConfig;
  private int count;
  private long appliedVersion;
  private long readings;
  private long appliedReading;

  ClientList(ClientsFile file, List<Client> ofConfig, RocksQueue queue) {
    this.ofConfig = ofConfig;
    this.file = file;
    this.queue = queue;
  }

  public Clients clients() {
    return clients;
  }

  /** A text that changes when the tables of any client do. */
  String grantsText() {
    return grantsText;
  }

  /** Reads and applies the file, and returns how many clients there are. */
  public synchronized int load() throws IOException {
    prepare(ofConfig).apply();
    return count;
  }

  /** Rereads a changed file, so a removal works even if the CLI could not reach the gateway. */
  synchronized void loadIfChanged() throws IOException {
    if (file.version() != appliedVersion) {
      load();
    }
  }

  synchronized PreparedChange prepare(List<Client> configured) throws IOException {
    long version = file.version();
    long reading = ++readings;
    List<Client> listed = List.copyOf(file.read().values());
    return () -> apply(listed, configured, version, reading);
  }

  private synchronized void apply(
      List<Client> listed, List<Client> configured, long version, long reading) {
    // An older list would let a client back in that was removed during the reload.
    if (reading > appliedReading) {
      appliedReading = reading;
      appliedVersion = version;
      ofFile = listed;
    }
    ofConfig = configured;
    Set<String> names = ofFile.stream().map(Client::name).collect(Collectors.toSet());
    List<Client> all = new ArrayList<>(configured);
    all.removeIf(one -> names.contains(one.name()));
    // The file's come last, so that they also win a secret that two clients have.
    all.addAll(ofFile);
    count = all.size();
    grantsText = all.stream().map(one -> one.name() + one.tables()).toList().toString();
    clients.replaceAll(all);
    Stream<String> patterns = all.stream().flatMap(one -> one.tables().stream());
    queue.reserve(patterns.map(TableName::parse).filter(Objects::nonNull).toList());
  }
}
