package io.headwater.local.sql;

import io.headwater.core.disk.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Reads and writes the small files beside the database. Each ends with a CRC32C of its content. */
public final class ChecksummedFiles {
  private static final long MAX_BYTES = 32L << 20;

  private ChecksummedFiles() {}

  /** The content, which is empty if the file is missing or damaged. */
  public static byte[] read(Path file) throws IOException {
    if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
      return new byte[0];
    }
    byte[] stored = Files.readAllBytes(file);
    byte[] content = Arrays.copyOf(stored, Math.max(0, stored.length - Integer.BYTES));
    return Arrays.equals(stored, withChecksum(content)) ? content : new byte[0];
  }

  public static void replace(Path file, byte[] content) throws IOException {
    DurableFiles.replace(file, withChecksum(content));
  }

  public static byte[] withChecksum(byte[] content) {
    CRC32C checksum = new CRC32C();
    checksum.update(content);
    return ByteBuffer.allocate(content.length + Integer.BYTES)
        .put(content)
        .putInt((int) checksum.getValue())
        .array();
  }
}
