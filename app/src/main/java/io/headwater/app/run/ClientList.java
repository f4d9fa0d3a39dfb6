package io.headwater.app.run;

import io.headwater.app.access.ClientsFile;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.Clients;
import io.headwater.core.model.TableName;
import io.headwater.storage.RocksQueue;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The clients that are in force, as last read from their file. Thread-safe; reading blocks. */
public final class ClientList {
  private final ClientsFile file;
  private final RocksQueue queue;
  private final Clients clients = new Clients();
  private volatile String grantsText = "";
  private int count;
  private long appliedVersion;
  private long readings;
  private long appliedReading;

  ClientList(ClientsFile file, RocksQueue queue) {
    this.file = file;
    this.queue = queue;
  }

  Clients clients() {
    return clients;
  }

  /** A text that changes when the tables of any client do. */
  String grantsText() {
    return grantsText;
  }

  /** Reads and applies the file, and returns how many clients it has. */
  public synchronized int load() throws IOException {
    prepare().apply();
    return count;
  }

  /** Rereads a changed file, so a removal works even if the CLI could not reach the gateway. */
  synchronized void loadIfChanged() throws IOException {
    if (file.version() != appliedVersion) {
      load();
    }
  }

  synchronized PreparedChange prepare() throws IOException {
    long version = file.version();
    long reading = ++readings;
    List<Client> listed = List.copyOf(file.read().values());
    return () -> apply(listed, version, reading);
  }

  private synchronized void apply(List<Client> listed, long version, long reading) {
    // An older list would let a client back in that was removed during the reload.
    if (reading > appliedReading) {
      appliedReading = reading;
      appliedVersion = version;
      count = listed.size();
      grantsText = listed.stream().map(one -> one.name() + one.tables()).toList().toString();
      clients.replaceAll(listed);
      Stream<String> patterns = listed.stream().flatMap(one -> one.tables().stream());
      queue.reserve(patterns.map(TableName::parse).filter(Objects::nonNull).toList());
    }
  }
}
