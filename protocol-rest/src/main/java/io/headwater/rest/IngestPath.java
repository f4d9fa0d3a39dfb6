package io.headwater.rest;

import io.headwater.core.redact.Credentials;
import io.headwater.core.redact.Credentials.Redacted;
import org.jspecify.annotations.Nullable;

/** Reads the source from a path under {@code /ingest}. */
final class IngestPath {
  private static final String INGEST = "/ingest";
  private static final String PREFIX = INGEST + "/";

  private IngestPath() {}

  /** The source without credentials, or null for any other path. */
  static @Nullable Redacted<String> sourceOf(String path) throws HttpError {
    if (!path.startsWith(PREFIX)) {
      return path.equals(INGEST) ? new Redacted<>("", 0) : null;
    }
    // Before decoding, since a secret may hold an escaped &. After it, since a name may be escaped.
    Redacted<String> raw = Credentials.outOfPath(path.substring(PREFIX.length()));
    Redacted<String> decoded = Credentials.outOfPath(UrlText.decodePath(raw.value()));
    return new Redacted<>(decoded.value(), raw.leftOut() + decoded.leftOut());
  }
}
