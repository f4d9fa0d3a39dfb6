package io.headwater.app.access;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.headwater.core.disk.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** Makes the commands and the gateway take turns to change the clients or the site's CA. */
public final class IdentityLock {
  /** Work on files. */
  @FunctionalInterface
  public interface Work {
    void run() throws IOException;
  }

  private IdentityLock() {}

  /** Makes the data directory if need be. Synchronized, as a file lock is the whole process's. */
  public static synchronized void hold(Path dataDir, Work work) throws IOException {
    if (!Files.exists(dataDir)) {
      PrivateFiles.createDirectory(dataDir);
      PrivateFiles.handOver(dataDir);
    }
    Path file = dataDir.resolve("clients.json.lock");
    try (FileChannel lock =
        FileChannel.open(file, Set.of(CREATE, WRITE, NOFOLLOW_LINKS), PrivateFiles.OWNER_ONLY)) {
      lock.lock();
      PrivateFiles.handOver(file);
      work.run();
    }
  }
}
