package io.headwater.core.auth;

import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * The stored hash of a client's secret or certificate. A generated secret cannot be guessed, so a
 * quick hash is enough; a password that somebody chose gets a salted, slow hash.
 *
 * @param text {@code sha256:HASH} or {@code pbkdf2-sha256:ROUNDS:SALT:HASH}
 */
public record SecretHash(String text) {
  private static final String QUICK = "sha256:";
  private static final Pattern FORM =
      Pattern.compile("sha256:[\\w-]{43}|pbkdf2-sha256:[1-9]\\d{0,6}:[\\w-]{43}:[\\w-]{43}");

  /** What a spreadsheet would take for a number, and round. */
  private static final Pattern NUMBER = Pattern.compile("\\d+(e\\d+)?");

  /** PBKDF2's rounds: so few that a small box can sign in a whole site after a power cut. */
  private static final int ROUNDS = 30_000;

  public SecretHash {
    if (!FORM.matcher(text).matches()) {
      throw new IllegalArgumentException("not the hash of a secret");
    }
  }

  /** A new secret: only letters and digits, and short enough for firmware's password field. */
  public static String newSecret() {
    String secret = HexFormat.of().formatHex(Hashes.random(), 0, 16);
    return NUMBER.matcher(secret).matches() ? newSecret() : secret;
  }

  /** The hash of a secret that nobody knows. */
  public static SecretHash ofNoSecret() {
    return ofNewSecret(newSecret());
  }

  public static SecretHash ofCertificate(X509Certificate certificate) {
    try {
      return ofNewSecret(Hashes.encode(certificate.getEncoded()));
    } catch (CertificateEncodingException e) {
      throw new IllegalStateException(e);
    }
  }

  public static SecretHash ofNewSecret(String secret) {
    return new SecretHash(QUICK + Hashes.encode(Hashes.sha256(secret)));
  }

  /** Hashes a chosen password with PBKDF2, which is slow. */
  public static SecretHash ofPassword(String password) {
    byte[] salt = Hashes.random();
    String hash = Hashes.encode(Hashes.pbkdf2(password, salt, ROUNDS));
    return new SecretHash("pbkdf2-sha256:" + ROUNDS + ":" + Hashes.encode(salt) + ":" + hash);
  }

  boolean isSlow() {
    return !text.startsWith(QUICK);
  }

  boolean matches(String secret) {
    String[] parts = text.split(":", -1);
    byte[] hash =
        isSlow()
            ? Hashes.pbkdf2(secret, Hashes.decode(parts[2]), Integer.parseInt(parts[1]))
            : Hashes.sha256(secret);
    return Hashes.areEqual(hash, Hashes.decode(parts[parts.length - 1]));
  }

  @Override
  public String toString() {
    return "(hash)";
  }
}
