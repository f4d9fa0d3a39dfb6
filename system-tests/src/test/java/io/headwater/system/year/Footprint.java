package io.headwater.system.year;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the gateway takes from its machine, by the system's own count. */
final class Footprint {
  /** The files that keep room for a full disk. */
  private static final List<String> RESERVE = List.of("ballast", "RESERVE");

  /** The store's files, and their blocks without the reserve's. */
  record OnDisk(long files, long bytes) {}

  private Footprint() {}

  static OnDisk of(Path store) throws IOException {
    long files = 0;
    long bytes = 0;
    for (String line : run("find", store.toString(), "-printf", "%y %b %f\\n").lines().toList()) {
      String[] typeBlocksName = line.split(" ", 3);
      files += typeBlocksName[0].equals("f") ? 1 : 0;
      if (RESERVE.stream().noneMatch(typeBlocksName[2]::startsWith)) {
        bytes += 512 * Long.parseLong(typeBlocksName[1]);
      }
    }
    return new OnDisk(files, bytes);
  }

  /** It counts files that are deleted and still open, too. */
  static long inodes(Path disk) throws IOException {
    String[] totalAndFree = run("stat", "-f", "-c", "%c %d", disk.toString()).strip().split(" ", 2);
    return Long.parseLong(totalAndFree[0]) - Long.parseLong(totalAndFree[1]);
  }

  static long descriptors() throws IOException {
    try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
      return open.count();
    }
  }

  static long liveHeapBytes() {
    // The serial collector may leave dead objects in place for three full collections in four.
    long least = Long.MAX_VALUE;
    for (int collection = 0; collection < 4; collection++) {
      ManagementFactory.getMemoryMXBean().gc();
      least = Math.min(least, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }
    return least;
  }

  /** A file that the store deletes meanwhile is an error to {@code find}, and none to us. */
  private static String run(String... command) throws IOException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    process.getOutputStream().close();
    try (InputStream out = process.getInputStream()) {
      String text = new String(out.readAllBytes(), UTF_8);
      if (text.isEmpty()) {
        throw new IOException(command[0] + " printed nothing");
      }
      return text;
    }
  }
}
