package io.headwater.app.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.app.config.GatewayLocation;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.OldCredential;
import io.headwater.core.auth.Overlap;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.disk.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The list of clients, as JSON in the data directory. It has hashes, and no secret. */
public final class ClientsFile {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private final Path dataDir;
  private final Path file;

  /**
   * A client as it is stored. The last two fields are left out if unused, so that earlier versions
   * can read it.
   */
  record Entry(
      String name,
      String secretHash,
      List<String> tables,
      List<String> topics,
      List<String> subscriptions,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String certificateHash,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<OldEntry> old) {
    static Entry of(Client one) {
      return new Entry(
          one.name(),
          one.secret().text(),
          one.tables(),
          one.topics(),
          one.subscriptions(),
          one.certificate() == null ? null : one.certificate().text(),
          one.old().stream().map(OldEntry::of).toList());
    }

    Client toClient() {
      return new Client(
          name,
          new SecretHash(secretHash),
          tables,
          topics,
          subscriptions,
          certificateHash == null ? null : new SecretHash(certificateHash),
          old == null ? List.of() : old.stream().map(OldEntry::toCredential).toList());
    }
  }

  /** An old secret or certificate as it is stored, with the components of its overlap. */
  record OldEntry(
      OldCredential.Kind kind,
      String hash,
      long leftMicros,
      UUID boot,
      long countedAtMicros,
      Overlap.@Nullable WallTime end) {
    static OldEntry of(OldCredential one) {
      Overlap left = one.overlap();
      return new OldEntry(
          one.kind(),
          one.hash().text(),
          left.leftMicros(),
          left.boot(),
          left.countedAtMicros(),
          left.end());
    }

    OldCredential toCredential() {
      Overlap overlap = new Overlap(leftMicros, boot, countedAtMicros, end);
      return new OldCredential(kind, new SecretHash(hash), overlap);
    }
  }

  /** A change to the list, by name. */
  @FunctionalInterface
  public interface Edit {
    void apply(Map<String, Client> clients) throws IOException;
  }

  public ClientsFile(GatewayLocation location) {
    this.dataDir = location.dataDir();
    this.file = dataDir.resolve("clients.json");
  }

  /** A number that changes when the file does. */
  public long version() {
    return file.toFile().lastModified() * 31 + file.toFile().length();
  }

  /** The clients by name; none if the file is missing. */
  public Map<String, Client> read() throws IOException {
    Map<String, Client> clients = new TreeMap<>();
    try (InputStream in = PrivateFiles.open(file)) {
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

  /** Rewrites the file, under a lock, if the edit changes anything. */
  public void edit(Edit edit) throws IOException {
    IdentityLock.hold(
        dataDir,
        () -> {
          Map<String, Client> before = read();
          Map<String, Client> clients = new TreeMap<>(before);
          edit.apply(clients);
          if (!clients.equals(before)) {
            List<Entry> entries = clients.values().stream().map(Entry::of).toList();
            PrivateFiles.replace(
                file, MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(entries) + "\n");
          }
        });
  }
}
