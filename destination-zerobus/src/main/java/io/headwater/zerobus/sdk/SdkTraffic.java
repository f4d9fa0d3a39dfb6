package io.headwater.zerobus.sdk;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Row;
import io.headwater.core.egress.Egress;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import io.headwater.zerobus.workspace.WorkspaceTraffic;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Estimates the bytes of the SDK's sockets, which Java cannot see. What the client sends is fixed
 * by the SDK, and the constants here are measurements of it. What a server sends is not, and comes
 * from {@link WorkspaceTraffic}. Thread-safe.
 */
final class SdkTraffic {
  /** The client's side of a TLS handshake. */
  private static final int HELLO_BYTES = 380;

  /** A TLS record's header and tag take 22 bytes, and some servers pad theirs with 16 more. */
  private static final int TLS_RECORD_BYTES = 26;

  /** A request for a token, without the credentials, the host names and the table's names. */
  private static final int TOKEN_REQUEST_BYTES = 800;

  /** The privileges that the request asks for, as JSON, without the table's names. */
  private static final int PRIVILEGES_BYTES = 390;

  /** HTTP/2's preface, and both sides' settings. */
  private static final int PREFACE_BYTES = 200;

  /** Headers, the first message and trailers, both ways, without the token and the table. */
  private static final int STREAM_BYTES = 80;

  private static final int STREAM_RECORDS = 6;

  /** The share of base64 that is left after HPACK's Huffman code. */
  private static final double HEADER_SHARE = 0.8;

  /** The envelopes of protobuf, gRPC and HTTP/2. */
  private static final int BATCH_BYTES = 20;

  private static final int ACK_BYTES = 18;
  private static final int FRAME_HEAD_BYTES = 9;
  private static final int FRAME_BYTES = 16 * Sizes.KB;

  /** HTTP/2's first window: what can wait in the sockets and leave when a dead link returns. */
  private static final int STRANDED_BYTES = 64 * Sizes.KB;

  private static final Pattern TRANSPORT =
      Pattern.compile("connect|dns error|tunnel|transport|h2 protocol|http2|body|canceled");

  private final WorkspaceSettings settings;
  private final WorkspaceTraffic workspace;
  private final Egress egress;
  private final boolean isEndpointSecure;
  private boolean isConnected;
  private long lastHeardNanos = System.nanoTime();

  /** The bytes of unanswered batches. The next open shows whether the link could carry them. */
  private long doubtfulBytes;

  SdkTraffic(WorkspaceSettings settings, WorkspaceTraffic workspace, Egress egress) {
    this.settings = settings;
    this.workspace = workspace;
    this.egress = egress;
    this.isEndpointSecure = "https".equals(settings.endpoint().getScheme());
  }

  /** Notes that the next stream needs a new connection. */
  synchronized void disconnected() {
    isConnected = false;
  }

  synchronized void opened(TableName table) {
    countAnswered(tokenBytes(table) + connect() + streamBytes(table));
  }

  /** Counts a failed open. The SDK fetches a token first, and its text says how far it got. */
  synchronized void notOpened(TableName table, String text, DeliveryFailure failure) {
    Problem problem = failure.problem();
    if (problem == Problem.TIMEOUT) {
      // The text is the same for a dead link as for an endpoint that hangs.
      if (workspace.hasAnsweredSince(lastHeardNanos)) {
        egress.meter().add(tokenBytes(table));
      }
      doubtfulBytes = Math.min(doubtfulBytes, STRANDED_BYTES);
    } else if (!text.startsWith("Failed to create stream")) {
      tokenFailed(table, text, problem);
    } else if (isLinkLost(failure) || problem == Problem.TLS) {
      isConnected = false;
      countAnswered(tokenBytes(table) + (problem == Problem.TLS ? handshakeBytes() : 0));
    } else {
      countAnswered(tokenBytes(table) + connect() + streamBytes(table) + failure.detail().length());
    }
  }

  /** The bytes that a batch takes on the link. */
  long batchBytes(List<Row> rows) {
    long bytes = BATCH_BYTES;
    for (Row row : rows) {
      // A tag, and the length as a varint.
      bytes += row.json().length + (row.json().length < 128 ? 2L : 3L);
    }
    return bytes + records(1) + bytes / FRAME_BYTES * (FRAME_HEAD_BYTES + records(3));
  }

  /** Counts a batch at its ack, when it is known to have left. */
  synchronized void acknowledged(long batchBytes) {
    lastHeardNanos = System.nanoTime();
    egress.meter().add(batchBytes + ACK_BYTES + records(1));
  }

  /** A stream has ended, with this many bytes of batches that got no ack. */
  synchronized void ended(long unacknowledgedBytes, DeliveryFailure why, boolean byUs) {
    if (byUs || isLinkLost(why)) {
      doubtfulBytes += unacknowledgedBytes;
      isConnected &= byUs;
    } else {
      egress.meter().add(unacknowledgedBytes + why.detail().length());
    }
  }

  /** Whether the transport failed. A server that says that it is unavailable has been reached. */
  private static boolean isLinkLost(DeliveryFailure failure) {
    return failure.problem() == Problem.UNREACHABLE && TRANSPORT.matcher(failure.detail()).find();
  }

  private void tokenFailed(TableName table, String text, Problem problem) {
    if (problem == Problem.TLS) {
      countAnswered(handshakeBytes());
    } else if (problem == Problem.UNREACHABLE || SdkErrors.hidesCause(text)) {
      doubtfulBytes = Math.min(doubtfulBytes, STRANDED_BYTES);
    } else {
      // The text is the answer's body, after some words of the SDK's.
      countAnswered(tokenExchangeBytes(table) + text.length() - text.indexOf("): "));
    }
  }

  private void countAnswered(long bytes) {
    lastHeardNanos = System.nanoTime();
    egress.meter().add(bytes + doubtfulBytes);
    doubtfulBytes = 0;
  }

  private long tokenBytes(TableName table) {
    return tokenExchangeBytes(table) + tokenLength(table) + workspace.tokenWrappingBytes();
  }

  /** The bytes of a token request. Each has its own connection, which resumes no TLS session. */
  private long tokenExchangeBytes(TableName table) {
    URI url = settings.workspaceUrl();
    long names =
        settings.basicCredentials().length() + url.getAuthority().length() + namesBytes(table);
    long handshake = "https".equals(url.getScheme()) ? handshakeBytes() : 0;
    return TOKEN_REQUEST_BYTES + names + workspace.headBytes() + handshake;
  }

  private long tokenLength(TableName table) {
    return workspace.tokenBytes(PRIVILEGES_BYTES + namesBytes(table));
  }

  /** The bytes of any new connection. The endpoint's certificates count as the workspace's do. */
  private long connect() {
    long bytes = isConnected ? 0 : PREFACE_BYTES + (isEndpointSecure ? handshakeBytes() : 0);
    isConnected = true;
    return bytes;
  }

  private long streamBytes(TableName table) {
    long headers = (long) (HEADER_SHARE * tokenLength(table)) + 2L * table.name().length();
    return STREAM_BYTES + records(STREAM_RECORDS) + headers;
  }

  private long handshakeBytes() {
    return HELLO_BYTES + workspace.handshakeBytes();
  }

  private long records(int count) {
    return isEndpointSecure ? (long) count * TLS_RECORD_BYTES : 0;
  }

  /** The total length of the catalog's, the schema's and the table's full names. */
  private static long namesBytes(TableName table) {
    String name = table.name();
    return (long) name.indexOf('.') + name.lastIndexOf('.') + name.length();
  }
}
