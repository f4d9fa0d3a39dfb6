package io.headwater.local.sql;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Lists and measures directories. One that does not exist counts as empty. */
public final class Directories {
  private Directories() {}

  public static List<Path> list(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.sorted().toList();
    }
  }

  public static List<Path> startingWith(Path directory, String prefix) throws IOException {
    return list(directory).stream().filter(entry -> nameOf(entry).startsWith(prefix)).toList();
  }

  public static String nameOf(Path entry) {
    return String.valueOf(entry.getFileName());
  }

  /** The size of a file, or of all that is below a directory. */
  public static long sizeOf(Path path) throws IOException {
    long bytes = Files.isDirectory(path) ? 0 : path.toFile().length();
    for (Path entry : list(path)) {
      bytes += sizeOf(entry);
    }
    return bytes;
  }
}
