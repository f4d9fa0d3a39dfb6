package io.headwater.app.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The secret that admin calls need to see records. Whoever can read the data directory has it. */
public final class AdminToken {
  private static final int RANDOM_BYTES = 32;
  private static final Pattern FORM = Pattern.compile("[0-9a-f]{64}");

  private final String secret;

  private AdminToken(String secret) {
    this.secret = secret;
  }

  /** Returns null if the file is missing, or a power cut left it unfinished. */
  public static @Nullable AdminToken read(Path file) throws IOException {
    String text = Files.exists(file) ? Files.readString(file, ISO_8859_1).strip() : "";
    return FORM.matcher(text).matches() ? new AdminToken(text) : null;
  }

  public static AdminToken readOrCreate(Path file) throws IOException {
    AdminToken existing = read(file);
    if (existing != null) {
      return existing;
    }
    byte[] random = new byte[RANDOM_BYTES];
    new SecureRandom().nextBytes(random);
    String secret = HexFormat.of().formatHex(random);
    Files.deleteIfExists(file);
    Files.createFile(
        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Files.writeString(file, secret + "\n");
    return new AdminToken(secret);
  }

  /** The value of the Authorization header. */
  public String authorization() {
    return "Bearer " + secret;
  }

  boolean isIn(@Nullable String authorization) {
    return authorization != null
        && MessageDigest.isEqual(authorization.getBytes(UTF_8), authorization().getBytes(UTF_8));
  }
}
