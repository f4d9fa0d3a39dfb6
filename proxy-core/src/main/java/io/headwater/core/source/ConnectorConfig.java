package io.headwater.core.source;

import java.io.IOException;
import java.util.List;

/**
 * The settings of one {@link Connector}. Implement it as a record: a reload restarts the connectors
 * whose settings are not equal to the old, and leaves the others connected.
 */
public interface ConnectorConfig {
  /** The connector's name, which its records also have as their client. */
  String name();

  /** One word for the operator, such as "bridge". */
  String kind();

  /** What it connects to, without any secret. */
  String peer();

  /** Globs of the tables that it may write. */
  List<String> tables();

  /** Reads the files that it names, and throws with the first that is unusable. Blocks. */
  default void requireUsableFiles() throws IOException {}

  /** Makes the connector without starting it. Must not block. */
  Connector create(SourceContext context);
}
