package io.headwater.app.access;

import io.headwater.app.config.Config;
import io.headwater.app.config.ListenerConfig;
import io.headwater.core.net.PemFiles;
import io.headwater.core.net.Tls;
import io.headwater.mqtt.bridge.BridgeSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The PEM files that a config names. */
public final class TlsFiles {
  private TlsFiles() {}

  /** Reads every one, and throws with the first that is missing or unusable. Blocks. */
  public static void requireUsable(Config config) throws IOException {
    List<Tls.Source> sources =
        Stream.concat(
                config.listeners().stream().map(ListenerConfig::tls),
                Stream.ofNullable(config.admin().tls()))
            .filter(Objects::nonNull)
            .toList();
    for (Tls.Source source : sources) {
      read(source.cert(), source.key(), source.clientCa());
    }
    for (BridgeSettings bridge : config.bridges()) {
      BridgeSettings.TlsFiles tls = bridge.tls();
      if (tls != null) {
        read(tls.cert(), tls.key(), tls.ca());
      }
    }
  }

  private static void read(@Nullable Path cert, @Nullable Path key, @Nullable Path ca)
      throws IOException {
    if (cert != null && key != null) {
      PemFiles.keys(cert, key);
    }
    if (ca != null) {
      PemFiles.trust(ca);
    }
  }
}
