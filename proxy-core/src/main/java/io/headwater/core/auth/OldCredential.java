package io.headwater.core.auth;

import java.util.Locale;
import java.util.Objects;

/** A client's secret or certificate that has been replaced, and stays good for an overlap. */
public record OldCredential(Kind kind, SecretHash hash, Overlap overlap) {
  /** What a hash is of. The names are stored. */
  public enum Kind {
    SECRET,
    CERTIFICATE;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public OldCredential {
    Objects.requireNonNull(kind);
    Objects.requireNonNull(overlap);
  }

  public OldCredential with(Overlap changed) {
    return new OldCredential(kind, hash, changed);
  }
}
