package io.headwater.app.config;

import java.nio.file.Path;

/** A gateway's data directory and admin listener. Commands that only call it need no secrets. */
public record GatewayLocation(Path dataDir, AdminConfig admin) {
  public Path queueDir() {
    return dataDir.resolve("queue");
  }

  public Path adminTokenFile() {
    return dataDir.resolve("admin.token");
  }
}
