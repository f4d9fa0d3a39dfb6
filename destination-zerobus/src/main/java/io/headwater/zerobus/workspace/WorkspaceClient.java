package io.headwater.zerobus.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.egress.Egress;
import io.headwater.core.egress.TokenCache.Token;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Makes requests to the workspace, with one cached token for all its APIs. Blocks. Thread-safe. */
public final class WorkspaceClient {
  /** The largest reply, which is enough for a table of 2,000 columns. */
  private static final int MAX_REPLY_BYTES = 4 * Sizes.MB;

  private static final String JSON = "application/json";
  private static final String FORM = "application/x-www-form-urlencoded";
  private static final int CHUNK_BYTES = 8 * Sizes.KB;
  private static final long MAX_TOKEN_SECONDS = 3600;
  private static final Pattern TOKEN = Pattern.compile("[\\w.~+/=-]+");

  /** An expired token gets 401, or 403 with these words. */
  private static final Pattern EXPIRED =
      Pattern.compile("(?i)invalid (access )?token|token is expired");

  /** An answer of any status. */
  record Reply(int status, String body) {
    /** The body as a JSON object, or null if it is not one. */
    @Nullable JsonObject json() {
      try {
        return body.startsWith("{") ? new JsonObject(body) : null;
      } catch (DecodeException e) {
        return null;
      }
    }

    boolean refusesToken() {
      return status == 401 || (status == 403 && EXPIRED.matcher(body).find());
    }
  }

  private final WorkspaceSettings settings;
  private final ZerobusFailures failures;
  private final Egress egress;
  private final WorkspaceTraffic traffic;
  private final Duration timeout;
  private final @Nullable String givenToken;
  private @Nullable Token<String> token;

  public WorkspaceClient(WorkspaceSettings settings, Egress egress, Duration timeout) {
    this(settings, egress, timeout, null);
  }

  /** With a {@code givenToken}, it mints none for the workspace's APIs. */
  WorkspaceClient(
      WorkspaceSettings settings, Egress egress, Duration timeout, @Nullable String givenToken) {
    this.givenToken = givenToken;
    this.settings = settings;
    this.failures = new ZerobusFailures(settings);
    this.egress = egress;
    this.traffic = new WorkspaceTraffic(egress);
    this.timeout = timeout;
  }

  WorkspaceTraffic traffic() {
    return traffic;
  }

  Reply get(TableName table, String path) throws DeliveryFailure {
    return call(table, path, null);
  }

  /** GETs, or POSTs a JSON object. */
  Reply call(@Nullable TableName table, String path, @Nullable String json) throws DeliveryFailure {
    if (givenToken != null) {
      return exchange(path, "Bearer " + givenToken, JSON, json);
    }
    String first = token(table, null);
    Reply reply = exchange(path, "Bearer " + first, JSON, json);
    return reply.refusesToken()
        ? exchange(path, "Bearer " + token(table, first), JSON, json)
        : reply;
  }

  /** The token for the workspace's APIs. {@code table} is null if it is not wanted for one. */
  synchronized String token(@Nullable TableName table, @Nullable String refused)
      throws DeliveryFailure {
    if (token == null || token.value().equals(refused) || !token.isFresh()) {
      token = mint(table, "grant_type=client_credentials&scope=all-apis");
    }
    return token.value();
  }

  /** A new token of the kind that the form asks for. A failure's advice names the table. */
  public Token<String> mint(@Nullable TableName table, String form) throws DeliveryFailure {
    Reply reply = exchange("/oidc/v1/token", "Basic " + settings.basicCredentials(), FORM, form);
    if (reply.status() != 200) {
      throw failures.httpStatus(table, "a token", reply.status(), reply.body());
    }
    JsonObject json = reply.json();
    if (json == null
        || !(json.getValue("access_token") instanceof String minted)
        || !TOKEN.matcher(minted).matches()) {
      throw failures.notTheWorkspace("a token");
    }
    traffic.minted(minted, reply.body());
    long seconds =
        json.getValue("expires_in") instanceof Number given
            ? Math.min(given.longValue(), MAX_TOKEN_SECONDS)
            : MAX_TOKEN_SECONDS;
    return new Token<>(minted, System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds) / 10 * 9);
  }

  private Reply exchange(String path, String authorization, String type, @Nullable String content)
      throws DeliveryFailure {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    int timeoutMillis = Ints.saturatedCast(timeout.toMillis());
    HttpURLConnection connection = null;
    try {
      connection = egress.connection(URI.create(settings.workspaceUrl() + path));
      connection.setConnectTimeout(timeoutMillis);
      connection.setReadTimeout(timeoutMillis);
      connection.setRequestProperty("Authorization", authorization);
      connection.setRequestProperty("Accept", JSON);
      connection.setRequestProperty("Accept-Encoding", "gzip");
      if (content != null) {
        connection.setRequestProperty("Content-Type", type);
        connection.setDoOutput(true);
        try (OutputStream out = connection.getOutputStream()) {
          out.write(content.getBytes(UTF_8));
        }
      }
      int status = connection.getResponseCode();
      try (InputStream in =
          status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
        byte[] body = in == null ? new byte[0] : read(in, deadlineNanos);
        int sent =
            path.length() + authorization.length() + (content == null ? 0 : content.length());
        traffic.answered(connection, sent, body.length);
        if (body.length > 0 && "gzip".equalsIgnoreCase(connection.getContentEncoding())) {
          try (InputStream inflated = new GZIPInputStream(new ByteArrayInputStream(body))) {
            body = read(inflated, deadlineNanos);
          }
        }
        return new Reply(status, new String(body, UTF_8).strip());
      }
    } catch (IOException e) {
      traffic.unanswered();
      if (connection != null) {
        connection.disconnect();
      }
      throw failures.noAnswer(e);
    }
  }

  private byte[] read(InputStream in, long deadlineNanos) throws IOException, DeliveryFailure {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    byte[] chunk = new byte[CHUNK_BYTES];
    for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
      if (body.size() + length > MAX_REPLY_BYTES) {
        throw failures.of(
            Problem.OTHER,
            settings.workspaceUrl() + " answered with more than " + Sizes.format(MAX_REPLY_BYTES));
      }
      if (System.nanoTime() - deadlineNanos > 0) {
        throw new SocketTimeoutException("the answer comes too slowly");
      }
      body.write(chunk, 0, length);
    }
    return body.toByteArray();
  }
}
