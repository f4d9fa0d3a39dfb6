package io.headwater.opcua.config;

import java.nio.file.Path;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.jspecify.annotations.Nullable;

/**
 * How a source protects its channel and signs in.
 *
 * @param policy null for any that is not deprecated
 * @param serverFingerprint in lower-case hex; null if {@code trust} keeps it in a file
 * @param certificate null for one that the source makes itself
 */
public record SecuritySettings(
    Mode mode,
    @Nullable SecurityPolicy policy,
    @Nullable String serverFingerprint,
    @Nullable KeyFiles certificate,
    @Nullable Login login,
    @Nullable KeyFiles userCertificate,
    boolean plaintextSecrets) {

  public enum Mode {
    SIGN_AND_ENCRYPT,
    SIGN,
    NONE
  }

  /** A certificate and its key, as PEM files. */
  public record KeyFiles(Path cert, Path key) {}

  public record Login(String username, String password) {
    @Override
    public String toString() {
      return username;
    }
  }
}
