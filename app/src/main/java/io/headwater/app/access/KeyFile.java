package io.headwater.app.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A random key in a file of the data directory. */
public final class KeyFile {
  private static final Logger LOG = LoggerFactory.getLogger(KeyFile.class);
  private static final int BYTES = 32;

  private KeyFile() {}

  /** Returns null if the file is missing, damaged, or not for this user. */
  public static @Nullable String read(Path file) throws IOException {
    String text = Files.isReadable(file) ? Files.readString(file, ISO_8859_1).strip() : "";
    return text.matches("[0-9a-f]{64}") ? text : null;
  }

  static String readOrCreate(Path file) throws IOException {
    String key = read(file);
    return key == null ? renew(file) : key;
  }

  /**
   * Makes a new key. On a full disk, which must not stop the start, the old one stays if there is
   * one.
   */
  public static String renew(Path file) throws IOException {
    byte[] random = new byte[BYTES];
    new SecureRandom().nextBytes(random);
    String key = HexFormat.of().formatHex(random);
    try {
      OwnFiles.replace(file, key + "\n");
      return key;
    } catch (IOException e) {
      LOG.warn("A new key could not be written: file={} cause={}", file, e.toString());
      return Objects.requireNonNullElse(read(file), key);
    }
  }
}
