package io.headwater.core.source;

import io.headwater.core.net.CertificateEnd;
import java.io.IOException;
import java.util.List;

/**
 * The settings of one {@link Connector}. Implement it as a record: a reload restarts the connectors
 * whose settings are not equal to the old, and leaves the others connected.
 */
public interface ConnectorConfig {
  /** The connector's name, which is also the client in its records. */
  String name();

  /** The kind of connector, in one word for the operator, such as "bridge". */
  String kind();

  /** The peer that the connector connects to, without any secret. */
  String peer();

  /** Globs of the tables that the connector may write. */
  List<String> tables();

  /** Reads the files that the settings name, and throws for the first unusable one. Blocks. */
  default void requireUsableFiles() throws IOException {}

  /** When the certificate that the connector shows to its peer ends, if it has one. Blocks. */
  default List<CertificateEnd> certificateEnds() throws IOException {
    return List.of();
  }

  /** Makes the connector without starting it. Must not block. */
  Connector create(SourceContext context);
}
