package io.headwater.zerobus.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.egress.Egress;
import java.net.HttpURLConnection;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;

/**
 * Learns from our own requests the sizes of the workspace's handshakes, headers and tokens, which
 * the SDK meets too. It also counts plain HTTP, which {@link Egress} cannot. Thread-safe.
 */
public final class WorkspaceTraffic {
  /** The request line without its path, and the headers that do not vary. */
  private static final int REQUEST_HEAD_BYTES = 170;

  private static final int FORM_HEAD_BYTES = 70;

  // The estimates until a request has been measured.
  private static final int USUAL_HANDSHAKE_BYTES = 5000;
  private static final int USUAL_HEAD_BYTES = 400;
  private static final int USUAL_TOKEN_BYTES = 900;
  private static final int USUAL_TOKEN_WRAPPING_BYTES = 80;

  /** Fewer bytes than any certificate has. */
  private static final int LEAST_HANDSHAKE_BYTES = 400;

  private static final Pattern JWT = Pattern.compile("[\\w-]+\\.([\\w-]+)\\.[\\w-]+");

  private final Egress egress;
  private long handshakeBytes;
  private long headBytes = USUAL_HEAD_BYTES;
  private long tokenBytes = USUAL_TOKEN_BYTES;
  private long tokenWrappingBytes = USUAL_TOKEN_WRAPPING_BYTES;
  private boolean tokenRepeatsRequest;
  private boolean wasAnswered;
  private long lastEndedNanos;

  WorkspaceTraffic(Egress egress) {
    this.egress = egress;
  }

  /**
   * Measures a request. Call it on the request's thread, once the answer is read.
   *
   * @param sentBytes the bytes of the path, the authorization and the body
   * @param bodyBytes the bytes of the answer's body, before it is inflated
   */
  synchronized void answered(HttpURLConnection connection, long sentBytes, long bodyBytes) {
    long head = Egress.headBytesOf(connection);
    if (connection.getDoOutput()) {
      headBytes = head;
    }
    if (connection instanceof HttpsURLConnection) {
      sawHandshake(egress.takeReceivedBytes() - head - bodyBytes);
    } else {
      int requestHead = REQUEST_HEAD_BYTES + (connection.getDoOutput() ? FORM_HEAD_BYTES : 0);
      egress.meter().add(requestHead + sentBytes + head + bodyBytes);
    }
    wasAnswered = true;
    lastEndedNanos = System.nanoTime();
  }

  /** Notes a request that got no whole answer. Call it on that request's thread. */
  synchronized void unanswered() {
    long received = egress.takeReceivedBytes();
    // Only a first measurement counts, as of a certificate chain that is not trusted. Later bytes
    // may include a part of an answer.
    if (handshakeBytes == 0) {
      sawHandshake(received);
    }
    wasAnswered = false;
  }

  synchronized void minted(String token, String reply) {
    tokenBytes = token.length();
    tokenWrappingBytes = (long) reply.length() - token.length();
    Matcher jwt = JWT.matcher(token);
    String claims =
        jwt.matches() && jwt.group(1).length() % 4 != 1
            ? new String(Base64.getUrlDecoder().decode(jwt.group(1)), UTF_8)
            : "";
    tokenRepeatsRequest = claims.contains("\"scope\"") && !claims.contains("authorization_details");
  }

  /** The bytes that the server sends in a full handshake, mostly certificates and tickets. */
  public synchronized long handshakeBytes() {
    return handshakeBytes == 0 ? USUAL_HANDSHAKE_BYTES : handshakeBytes;
  }

  /** The status line and the headers of an answer to a request for a token. */
  public synchronized long headBytes() {
    return headBytes;
  }

  /** A token's size. A JWT that holds its scope is taken to hold the requested privileges too. */
  public synchronized long tokenBytes(long privilegesBytes) {
    return tokenBytes + (tokenRepeatsRequest ? privilegesBytes * 4 / 3 : 0);
  }

  /** The bytes of a token's answer, apart from the token. */
  public synchronized long tokenWrappingBytes() {
    return tokenWrappingBytes;
  }

  /** Whether the latest request was answered, and after that moment. */
  public synchronized boolean hasAnsweredSince(long nanos) {
    return wasAnswered && lastEndedNanos - nanos > 0;
  }

  /** Keeps the largest size as the full handshake's: a kept or resumed connection receives less. */
  private void sawHandshake(long bytes) {
    if (bytes >= LEAST_HANDSHAKE_BYTES) {
      handshakeBytes = Math.max(handshakeBytes, bytes);
    }
  }
}
