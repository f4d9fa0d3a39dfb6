package io.headwater.app.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.net.HttpURLConnection;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * The headers by which a server tells one version of a file from the next. Each is empty if the
 * server gave none that can be used.
 *
 * @param origin a hash of the URL that they belong to
 */
record Validators(String origin, String etag, String lastModified) {
  static final Validators NONE = new Validators("", "", "");

  Validators {
    etag = usable(etag);
    lastModified = usable(lastModified);
  }

  static Validators of(URI url, HttpURLConnection answer) {
    String etag = usable(answer.getHeaderField("ETag"));
    String modified = usable(answer.getHeaderField("Last-Modified"));
    // Within the second that it names, the file can change again and keep its time.
    boolean isTooFresh = modified.equals(answer.getHeaderField("Date"));
    return new Validators(originOf(url), etag, isTooFresh ? "" : modified);
  }

  boolean areFrom(URI url) {
    return origin.equals(originOf(url));
  }

  boolean isEmpty() {
    return etag.isEmpty() && lastModified.isEmpty();
  }

  /** Makes a request conditional. Some servers would let a time overrule an ETag. */
  void addTo(HttpURLConnection request) {
    if (!etag.isEmpty()) {
      request.setRequestProperty("If-None-Match", etag);
    } else if (!lastModified.isEmpty()) {
      request.setRequestProperty("If-Modified-Since", lastModified);
    }
  }

  private static String originOf(URI url) {
    return Hashing.sha256().hashString(url.toString(), UTF_8).toString();
  }

  private static String usable(@Nullable String header) {
    return header != null && header.matches("\\p{Print}{1,256}") ? header : "";
  }
}
