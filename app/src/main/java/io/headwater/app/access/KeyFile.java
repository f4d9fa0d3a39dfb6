package io.headwater.app.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.disk.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A random key in a file of the data directory. A full disk must not stop the start, so a key that
 * cannot be written serves from memory until {@link #save} succeeds.
 */
public final class KeyFile {
  private static final Logger LOG = LoggerFactory.getLogger(KeyFile.class);
  private static final int BYTES = 32;

  private final Path file;
  private final String key;
  private boolean isSaved;

  private KeyFile(Path file, String key, boolean isSaved) {
    this.file = file;
    this.key = key;
    this.isSaved = isSaved;
  }

  /** The key in a file, or null if the file is missing, damaged, or unreadable for this user. */
  public static @Nullable String read(Path file) throws IOException {
    if (!Files.isReadable(file)) {
      return null;
    }
    try (InputStream in = PrivateFiles.open(file)) {
      String text = new String(in.readAllBytes(), ISO_8859_1).strip();
      return text.matches("[0-9a-f]{64}") ? text : null;
    }
  }

  static KeyFile readOrCreate(Path file) throws IOException {
    String key = read(file);
    return key == null ? renew(file) : new KeyFile(file, key, true);
  }

  /** Makes a new key. The old key is never used again, even if the new one cannot be saved. */
  public static KeyFile renew(Path file) {
    byte[] random = new byte[BYTES];
    new SecureRandom().nextBytes(random);
    KeyFile renewed = new KeyFile(file, HexFormat.of().formatHex(random), false);
    try {
      renewed.save();
    } catch (IOException e) {
      LOG.warn("A new key cannot be written yet: file={} cause={}", file, e.toString());
    }
    return renewed;
  }

  public String key() {
    return key;
  }

  /** Writes the key, unless it is in the file already. Blocks. */
  public synchronized void save() throws IOException {
    if (isSaved) {
      return;
    }
    try {
      PrivateFiles.replace(file, key + "\n");
    } catch (IOException noNewFile) {
      if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
        throw noNewFile;
      }
      PrivateFiles.overwrite(file, key + "\n");
    }
    isSaved = true;
  }
}
