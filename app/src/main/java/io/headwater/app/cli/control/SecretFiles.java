package io.headwater.app.cli.control;

import io.headwater.app.access.IdentityLock;
import io.headwater.core.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes the only copy of new secrets, in new files that only their owner may read. */
final class SecretFiles {
  private SecretFiles() {}

  /**
   * Syncs the files before the change that puts their secrets in force, so that no client is left
   * with a secret that nobody has. If anything fails, the files are removed.
   */
  static void writeBefore(Map<Path, String> files, IdentityLock.Work change) throws IOException {
    List<Path> made = new ArrayList<>();
    try {
      for (Map.Entry<Path, String> file : files.entrySet()) {
        PrivateFiles.create(file.getKey(), file.getValue());
        made.add(file.getKey());
      }
      change.run();
      made.clear();
    } catch (FileAlreadyExistsException e) {
      throw new IOException(e.getFile() + " exists and was left as it is; give another --out", e);
    } finally {
      for (Path file : made) {
        Files.deleteIfExists(file);
      }
    }
  }
}
