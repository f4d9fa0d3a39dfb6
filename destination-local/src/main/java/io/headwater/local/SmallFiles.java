package io.headwater.local;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads and writes the files beside the database. Each ends with a checksum. */
final class SmallFiles {
  private static final long MAX_BYTES = 32L << 20;

  private SmallFiles() {}

  /** Null if the file is missing or damaged. */
  static byte @Nullable [] read(Path file) throws IOException {
    if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
      return null;
    }
    byte[] stored = Files.readAllBytes(file);
    if (stored.length <= Integer.BYTES) {
      return null;
    }
    byte[] content = Arrays.copyOf(stored, stored.length - Integer.BYTES);
    return Arrays.equals(stored, withChecksum(content)) ? content : null;
  }

  /** Replaces a file whole and durably. */
  static void replace(Path file, byte[] content) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    try {
      try (FileChannel channel =
          FileChannel.open(
              draft,
              StandardOpenOption.CREATE,
              StandardOpenOption.TRUNCATE_EXISTING,
              StandardOpenOption.WRITE)) {
        Channels.newOutputStream(channel).write(withChecksum(content));
        channel.force(true);
      }
      rename(draft, file);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  static byte[] withChecksum(byte[] content) {
    CRC32C checksum = new CRC32C();
    checksum.update(content);
    return ByteBuffer.allocate(content.length + Integer.BYTES)
        .put(content)
        .putInt((int) checksum.getValue())
        .array();
  }

  /** Atomic and durable. */
  static void rename(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    sync(to.resolveSibling(""));
  }

  static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  /** Sorted by name; none if the directory does not exist. */
  static List<Path> list(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.sorted().toList();
    }
  }

  /** Of a file, or of all that is below a directory. */
  static long sizeOf(Path path) throws IOException {
    long bytes = Files.isDirectory(path) ? 0 : path.toFile().length();
    for (Path entry : list(path)) {
      bytes += sizeOf(entry);
    }
    return bytes;
  }
}
