package io.headwater.app.fleet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.io.CountingInputStream;
import com.google.common.primitives.Ints;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.egress.Egress;
import io.headwater.core.text.Sizes;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** One request for the fleet file and its answer, bounded in time and in bytes. Blocks. */
final class Exchange implements AutoCloseable {
  /** Each byte that arrives earns this much time, so any size passes a link of 4 kbit/s. */
  private static final long NANOS_PER_BYTE = TimeUnit.SECONDS.toNanos(1) / 500;

  private static final int CHUNK_BYTES = 4 * Sizes.KB;

  /** The request line without its path, and the headers but for Authorization. */
  private static final int REQUEST_HEAD_BYTES = 170;

  /** No YAML mapping begins with a tag of HTML or XML. */
  private static final Pattern MARKUP = Pattern.compile("(\u00ef\u00bb\u00bf)?\\s*<[!?a-zA-Z]");

  private final PullFailures failures;
  private final Egress egress;
  private final HttpURLConnection connection;
  private final long deadlineNanos;
  private volatile boolean isWaiting = true;
  private int status;
  private long plainBytes;
  private boolean isReusable;

  private Exchange(FleetSettings settings, Egress egress) throws IOException {
    this.failures = new PullFailures(settings.file());
    this.egress = egress;
    this.connection = egress.connection(settings.file().url());
    this.deadlineNanos = System.nanoTime() + settings.timeout().toNanos();
    int timeoutMillis = Ints.saturatedCast(settings.timeout().toMillis());
    connection.setConnectTimeout(timeoutMillis);
    connection.setReadTimeout(timeoutMillis);
    connection.setRequestProperty("User-Agent", "Headwater");
    connection.setRequestProperty("Accept", "*/*");
  }

  /** Returns once the headers of the answer have come. The caller closes it. */
  static Exchange send(
      FleetSettings settings,
      Egress egress,
      String method,
      @Nullable String authorization,
      Validators unless)
      throws IOException {
    Exchange exchange = new Exchange(settings, egress);
    try {
      exchange.request(method, authorization, unless);
      // Java gives the status of an answer whose headers were cut off.
      if (!exchange.isLate()) {
        return exchange;
      }
    } catch (IOException e) {
      if (!exchange.isLate()) {
        exchange.close();
        throw e;
      }
    }
    exchange.close();
    throw new SocketTimeoutException();
  }

  int status() {
    return status;
  }

  HttpURLConnection answer() {
    return connection;
  }

  /** Whether a body that is cut short can be told from a whole one. */
  boolean marksItsEnd() {
    return connection.getContentLengthLong() >= 0
        || isGzip()
        || "chunked".equalsIgnoreCase(connection.getHeaderField("Transfer-Encoding"));
  }

  /** The whole body, or null if it is larger than a fleet file may be. */
  byte @Nullable [] body() throws IOException, DeliveryFailure {
    long declared = connection.getContentLengthLong();
    if (declared > FleetFile.MAX_BYTES) {
      return null;
    }
    CountingInputStream wire = new CountingInputStream(connection.getInputStream());
    try {
      InputStream bounded = new Bounded(wire);
      byte[] body = read(isGzip() ? new GZIPInputStream(bounded) : bounded);
      // Java takes a connection that ends early for the end of the body.
      if (body != null && wire.getCount() < declared) {
        throw failures.cutShort();
      }
      isReusable = body != null && bounded.read() < 0;
      return body;
    } catch (EOFException e) {
      throw failures.cutShort();
    } finally {
      plainBytes += wire.getCount();
    }
  }

  @Override
  public void close() {
    if (!isReusable) {
      connection.disconnect();
    }
    // Egress meters only TLS.
    if (!(connection instanceof HttpsURLConnection)) {
      egress.meter().add(plainBytes);
      plainBytes = 0;
    }
  }

  private void request(String method, @Nullable String authorization, Validators unless)
      throws IOException {
    connection.setRequestMethod(method);
    if (method.equals("GET")) {
      connection.setRequestProperty("Accept-Encoding", "gzip");
    }
    if (authorization != null) {
      connection.setRequestProperty("Authorization", authorization);
    }
    unless.addTo(connection);
    cutOffAfter(Duration.ofMillis(connection.getReadTimeout()));
    try {
      status = connection.getResponseCode();
      isReusable = status == HttpURLConnection.HTTP_NOT_MODIFIED || method.equals("HEAD");
      plainBytes += headBytes() + (authorization == null ? 0 : authorization.length());
    } finally {
      isWaiting = false;
    }
  }

  private byte @Nullable [] read(InputStream in) throws IOException, DeliveryFailure {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (byte[] chunk = in.readNBytes(CHUNK_BYTES);
        chunk.length > 0;
        chunk = in.readNBytes(CHUNK_BYTES)) {
      if (body.size() == 0 && MARKUP.matcher(new String(chunk, ISO_8859_1)).lookingAt()) {
        throw failures.webPage();
      }
      if (body.size() + chunk.length > FleetFile.MAX_BYTES) {
        return null;
      }
      body.writeBytes(chunk);
    }
    return body.toByteArray();
  }

  private boolean isLate() {
    return System.nanoTime() - deadlineNanos >= 0;
  }

  private boolean isGzip() {
    return "gzip".equalsIgnoreCase(connection.getContentEncoding());
  }

  /** A read's timeout does not end a handshake or headers that come a byte at a time. */
  private void cutOffAfter(Duration delay) {
    CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS)
        .execute(
            () -> {
              if (isWaiting) {
                connection.disconnect();
                // It may have had no socket to close yet.
                cutOffAfter(Duration.ofSeconds(1));
              }
            });
  }

  private long headBytes() {
    long bytes = REQUEST_HEAD_BYTES + (long) connection.getURL().getFile().length();
    return bytes + Egress.headBytesOf(connection);
  }

  /** Ends a body that is too slow, or that goes on without inflating to anything. */
  private final class Bounded extends FilterInputStream {
    private final CountingInputStream wire;

    Bounded(CountingInputStream wire) {
      super(wire);
      this.wire = wire;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = wire.read(into, offset, length);
      requireInBounds();
      return count;
    }

    @Override
    public int read() throws IOException {
      int value = wire.read();
      requireInBounds();
      return value;
    }

    private void requireInBounds() throws IOException {
      if (wire.getCount() > 2L * FleetFile.MAX_BYTES) {
        throw new IOException("the compressed body has no end");
      }
      if (System.nanoTime() - deadlineNanos > wire.getCount() * NANOS_PER_BYTE) {
        throw new SocketTimeoutException();
      }
    }
  }
}
