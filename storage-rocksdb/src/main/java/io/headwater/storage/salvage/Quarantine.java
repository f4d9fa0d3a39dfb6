package io.headwater.storage.salvage;

import io.headwater.core.disk.DurableFiles;
import io.headwater.core.text.Sizes;
import io.headwater.storage.disk.StoreDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where damaged files are kept: a directory for each incident, within a bound for all of them. */
record Quarantine(Path storeRoot, long capacityBytes) {
  private static final long MOST_BYTES = 128L * Sizes.MB;

  /**
   * Keeps files by linking them, which takes no room. Older incidents' files make way, and a file
   * that still does not fit is not kept.
   *
   * @return their directory, or null if none was kept
   */
  @Nullable String keep(long incident, Collection<Path> files) throws IOException {
    Path root = storeRoot.resolve("damaged");
    Path directory = root.resolve(String.format(Locale.ROOT, "%06d", incident));
    StoreDirectory.deleteFlat(directory);
    long room = Math.min(MOST_BYTES, capacityBytes / 8);
    for (Path file : files) {
      if (Files.exists(file) && Files.size(file) <= room) {
        room -= Files.size(file);
        Files.createLink(Files.createDirectories(directory).resolve(file.getFileName()), file);
      }
    }
    if (!Files.exists(directory)) {
      return null;
    }
    DurableFiles.sync(directory);
    evictPast(room, root, directory);
    DurableFiles.sync(root);
    return directory.toString();
  }

  private static void evictPast(long roomBytes, Path root, Path newest) throws IOException {
    List<Path> older = new ArrayList<>(StoreDirectory.list(root));
    older.removeIf(path -> path.equals(newest) || !Files.isDirectory(path));
    older.sort(Comparator.reverseOrder());
    long room = roomBytes;
    for (int i = 0; i < older.size(); i++) {
      for (Path file : StoreDirectory.list(older.get(i))) {
        room -= Files.size(file);
      }
      if (room < 0 || i + 1 >= IncidentFile.MOST) {
        StoreDirectory.deleteFlat(older.get(i));
      }
    }
  }
}
