package io.headwater.local;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The directory {@code damaged}, where files are set aside as {@code NUMBER-NAME}. */
final class DamagedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(DamagedFiles.class);
  private static final long MAX_OLDER_BYTES = 128L * Sizes.MB;
  private static final int MAX_OLDER_FILES = 16;
  private static final int DIGITS = 6;

  /** Marks the files of which nothing could be saved. */
  private static final String UNREAD = "-unread-";

  private final Path directory;

  DamagedFiles(Path parent) {
    this.directory = parent.resolve("damaged");
  }

  Path directory() {
    return directory;
  }

  /** Gives the files a second name here, so that they stay when the first is replaced. */
  void keep(List<Path> files, boolean unread) throws IOException {
    List<Path> older = files();
    String newest = older.isEmpty() ? "0".repeat(DIGITS) : name(older.get(older.size() - 1));
    int number = Integer.parseInt(newest.substring(0, DIGITS)) + 1;
    // A file of which nothing was saved is the only copy of its rows, so only the count evicts it.
    for (boolean hasDeleted = true; hasDeleted; ) {
      hasDeleted =
          files().size() > MAX_OLDER_FILES
              ? deleteOldest(false) || deleteOldest(true)
              : SmallFiles.sizeOf(directory) > MAX_OLDER_BYTES && deleteOldest(false);
    }
    Files.createDirectories(directory);
    for (Path file : files) {
      Path kept =
          directory.resolve(
              String.format(Locale.ROOT, "%06d%s%s", number, unread ? UNREAD : "-", name(file)));
      try {
        Files.createLink(kept, file);
      } catch (IOException | UnsupportedOperationException noLinks) {
        Files.copy(file, kept);
      }
    }
    SmallFiles.sync(directory);
  }

  /** Deletes the oldest file, and returns whether there was one. */
  boolean deleteOldest(boolean evenUnread) throws IOException {
    for (Path file : files()) {
      if (evenUnread || !name(file).contains(UNREAD)) {
        delete(file);
        return true;
      }
    }
    return false;
  }

  private List<Path> files() throws IOException {
    return SmallFiles.list(directory).stream()
        .filter(file -> name(file).matches("\\d{6}-.*") && Files.isRegularFile(file))
        .toList();
  }

  private static void delete(Path file) throws IOException {
    Files.delete(file);
    LOG.info("Deleted a damaged file to make room: file={}", file);
  }

  private static String name(Path file) {
    return String.valueOf(file.getFileName());
  }
}
