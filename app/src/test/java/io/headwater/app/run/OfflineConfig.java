package io.headwater.app.run;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Configs for a gateway in this process, whose destination refuses every connection. */
final class OfflineConfig implements AutoCloseable {
  private static final String CONFIG =
      """
      admin: {address: "127.0.0.1:0"}
      listeners:
        - {protocol: http, address: "127.0.0.1:0"}
        - {protocol: kafka, address: "127.0.0.1:0"}
      destinations:
        main:
          type: zerobus
          workspace_url: http://127.0.0.1:%1$d
          endpoint: http://127.0.0.1:%1$d
          client_id: id
          client_secret: %2$s
      """;

  /** It holds a port, and does not listen. */
  private final Socket destination = new Socket();

  private final Path file;

  OfflineConfig(Path directory) throws IOException {
    file = directory.resolve("headwater.yaml");
    destination.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  }

  /** Writes the config file, and reads it. */
  Config configure(String secret, String more) throws IOException, ConfigException {
    Files.writeString(file, CONFIG.formatted(destination.getLocalPort(), secret) + more);
    return ConfigLoader.load(file, Map.of());
  }

  @Override
  public void close() throws IOException {
    destination.close();
  }
}
