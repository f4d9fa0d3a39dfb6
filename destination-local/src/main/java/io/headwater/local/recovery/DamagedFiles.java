package io.headwater.local.recovery;

import io.headwater.core.disk.DurableFiles;
import io.headwater.core.text.Sizes;
import io.headwater.local.sql.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The directory {@code damaged}, where files are set aside as {@code NUMBER-NAME}. */
public final class DamagedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(DamagedFiles.class);
  private static final long MAX_OLDER_BYTES = 128L * Sizes.MB;
  private static final int MAX_OLDER_FILES = 16;
  private static final int DIGITS = 6;

  /** The part of a name that marks a file of which nothing could be saved. */
  private static final String UNREAD = "-unread-";

  private final Path directory;

  public DamagedFiles(Path parent) {
    this.directory = parent.resolve("damaged");
  }

  Path directory() {
    return directory;
  }

  /** Hard-links files into this directory, so that they stay when the originals are replaced. */
  void keep(List<Path> files, boolean unread) throws IOException {
    int number = files().stream().mapToInt(DamagedFiles::numberOf).max().orElse(0) + 1;
    // An unread file is the only copy of its rows, so only the limit on files evicts it.
    for (boolean hasDeleted = true; hasDeleted; ) {
      hasDeleted =
          files().size() > MAX_OLDER_FILES
              ? deleteOldest(false) || deleteOldest(true)
              : Directories.sizeOf(directory) > MAX_OLDER_BYTES && deleteOldest(false);
    }
    Files.createDirectories(directory);
    String prefix = String.format(Locale.ROOT, "%06d%s", number, unread ? UNREAD : "-");
    for (Path file : files) {
      Path kept = directory.resolve(prefix + file.getFileName());
      try {
        Files.createLink(kept, file);
      } catch (IOException | UnsupportedOperationException noLinks) {
        Files.copy(file, kept);
      }
    }
    DurableFiles.sync(directory);
  }

  /** Deletes the oldest file, and returns whether there was one. */
  public boolean deleteOldest(boolean evenUnread) throws IOException {
    for (Path file : files()) {
      if (evenUnread || !Directories.nameOf(file).contains(UNREAD)) {
        Files.delete(file);
        LOG.info("Deleted a damaged file to make room: file={}", file);
        return true;
      }
    }
    return false;
  }

  private List<Path> files() throws IOException {
    return Directories.list(directory).stream()
        .filter(file -> Directories.nameOf(file).matches("\\d{6}-.*") && Files.isRegularFile(file))
        .toList();
  }

  private static int numberOf(Path file) {
    return Integer.parseInt(Directories.nameOf(file).substring(0, DIGITS));
  }
}
