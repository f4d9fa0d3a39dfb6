package io.headwater.core.destination.type;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.forward.context.ForwardSettings;
import java.nio.file.Path;
import java.util.List;

/**
 * A value of a destination's {@code type}. Every command loads every type, so a type must not load
 * its client library before {@link DestinationSettings#create} is called.
 *
 * <p>Beside its class lies the resource {@code init.yaml}: the entry of {@code destinations} with
 * which {@code headwater init} ends a new config.
 */
public interface DestinationType {
  String name();

  /** The config keys that this type takes beside those of every destination. */
  List<String> keys();

  /** Reads this type's own config keys. */
  DestinationSettings read(Section section, Path dataDir) throws ConfigException;

  /** Writes SQL for this type when the config has no such destination. */
  TableSql exampleSql();

  /** The text that {@code headwater init} prints before the commands to run next. */
  default String adviceAfterInit() {
    return "Next:";
  }

  /** Whether rows stay on this machine. A gateway has at most one such destination. */
  default boolean isLocal() {
    return false;
  }

  default StreamDefaults streamDefaults() {
    ForwardSettings usual = ForwardSettings.DEFAULTS;
    return new StreamDefaults(usual.windowBatches(), usual.windowBytes(), usual.maxStreams());
  }

  /** The defaults of {@code window_batches}, {@code window_size} and {@code max_streams}. */
  record StreamDefaults(int windowBatches, long windowBytes, int maxStreams) {}
}
