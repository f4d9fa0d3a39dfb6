package io.headwater.core.source;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.model.Protocol;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One way in which records reach the gateway. Every command loads every type, so a type must start
 * no thread and load no native code until the config has a source of it.
 */
public interface SourceType {
  /** This type's own keys at the top of the config. */
  default List<String> topLevelKeys() {
    return List.of();
  }

  /** This type's own keys under {@code limits}. */
  default List<String> limitKeys() {
    return List.of();
  }

  /** How an entry of {@code listeners} names this type, or null if the type does not listen. */
  default @Nullable ListenerKind listenerKind() {
    return null;
  }

  /** The {@code type} by which an entry of {@code sources} names this type, or null if none can. */
  default @Nullable String entryType() {
    return null;
  }

  /** Reads this type's own keys, which may all be absent. Contacts nothing. */
  SourceConfig read(Input input) throws ConfigException;

  /**
   * A value of a listener's {@code protocol}.
   *
   * @param defaultPort where it listens, on loopback, if the config has no {@code listeners}
   * @param keys the keys that it takes beside the keys of every listener
   */
  record ListenerKind(Protocol protocol, int defaultPort, List<String> keys) {}

  /**
   * The config, as one type reads it.
   *
   * @param listeners the entries of {@code listeners} that have this type's protocol
   * @param sources the entries of {@code sources} that have this type
   */
  record Input(
      Section root, String gatewayId, List<ListenerEntry> listeners, List<SourceEntry> sources) {
    public List<ListenerConfig> listenerConfigs() {
      return listeners.stream().map(ListenerEntry::config).toList();
    }
  }

  /** A listener's common settings, and its section, from which a type reads its own keys. */
  record ListenerEntry(ListenerConfig config, Section section) {}

  /**
   * An entry of {@code sources}. The type allows and reads its keys, {@code type} among them.
   *
   * @param directory where the source may keep files; it need not exist yet
   */
  record SourceEntry(String name, String type, Path directory, Section section) {}
}
