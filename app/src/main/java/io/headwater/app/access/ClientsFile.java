package io.headwater.app.access;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.app.config.GatewayLocation;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.disk.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** The list of clients, as JSON in the data directory. It has hashes, and no secret. */
public final class ClientsFile {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private final Path file;

  /** A client as it is stored in the file. */
  record Entry(
      String name,
      String secretHash,
      List<String> tables,
      List<String> topics,
      List<String> subscriptions) {
    static Entry of(Client one) {
      return new Entry(
          one.name(), one.secret().text(), one.tables(), one.topics(), one.subscriptions());
    }

    Client toClient() {
      return new Client(name, new SecretHash(secretHash), tables, topics, subscriptions);
    }
  }

  /** A change to the list, by name. */
  @FunctionalInterface
  public interface Edit {
    void apply(Map<String, Client> clients) throws IOException;
  }

  public ClientsFile(GatewayLocation location) {
    this.file = location.dataDir().resolve("clients.json");
  }

  /** A number that changes when the file does. */
  public long version() {
    return file.toFile().lastModified() * 31 + file.toFile().length();
  }

  /** The clients by name; none if the file is missing. */
  public Map<String, Client> read() throws IOException {
    Map<String, Client> clients = new TreeMap<>();
    try (InputStream in = Files.newInputStream(file)) {
      for (Entry entry : MAPPER.readValue(in, new TypeReference<List<Entry>>() {})) {
        clients.put(entry.name(), entry.toClient());
      }
    } catch (NoSuchFileException none) {
      return clients;
    } catch (JsonProcessingException | RuntimeException e) {
      throw new IOException(
          file + " is damaged; restore it, or remove it and add the clients again", e);
    }
    return clients;
  }

  /** Rewrites the file under a lock, so that commands that run at the same time take turns. */
  public void edit(Edit edit) throws IOException {
    Path lockFile = file.resolveSibling("clients.json.lock");
    Path dataDir = Objects.requireNonNull(file.getParent());
    if (!Files.exists(dataDir)) {
      PrivateFiles.createDirectory(dataDir);
      PrivateFiles.handOver(dataDir);
    }
    try (FileChannel lock =
        FileChannel.open(
            lockFile, Set.of(CREATE, WRITE, NOFOLLOW_LINKS), PrivateFiles.OWNER_ONLY)) {
      lock.lock();
      PrivateFiles.handOver(lockFile);
      Map<String, Client> clients = read();
      edit.apply(clients);
      List<Entry> entries = clients.values().stream().map(Entry::of).toList();
      PrivateFiles.replace(
          file, MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(entries) + "\n");
    }
  }
}
