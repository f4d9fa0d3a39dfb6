package io.headwater.app.config;

import java.nio.file.Path;

/** Where a gateway is. Commands that only talk to it need no more, and so none of its secrets. */
public record GatewayLocation(Path dataDir, AdminConfig admin) {
  public Path queueDir() {
    return dataDir.resolve("queue");
  }

  public Path adminTokenFile() {
    return dataDir.resolve("admin.token");
  }
}
