package io.headwater.bigquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.core.ddl.AdminException;
import io.headwater.core.ddl.AdminException.Kind;
import io.headwater.core.ddl.OperatorLogin;
import io.headwater.core.ddl.TableAdmin;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.egress.Egress;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkMeter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Calls BigQuery's REST API, as the gateway or as an operator. Blocks. Not thread-safe. */
final class RestClient implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final int TIMEOUT_MILLIS = 60_000;
  private static final int MAX_REPLY_BYTES = 4 * Sizes.MB;

  private final URI origin;
  private final Egress egress;
  private final GoogleTokens tokens;
  private final @Nullable String operatorsToken;
  private final boolean isOperator;

  RestClient(BigQuerySettings gateway, TableAdmin.Options options) throws AdminException {
    OperatorLogin operator = options.operator();
    this.origin = gateway.restEndpoint();
    this.egress = new Egress(options.environment(), UplinkMeter.NONE);
    this.isOperator = operator != null;
    this.operatorsToken = operator instanceof OperatorLogin.Bearer bearer ? bearer.token() : null;
    this.tokens = new GoogleTokens(settingsFor(gateway, operator), egress);
  }

  String who() {
    return isOperator ? "the operator" : "the gateway's account";
  }

  /** The resource, or null if there is none. */
  @Nullable JsonNode find(String path, String permission) throws AdminException {
    return call("GET", path, null, permission);
  }

  /** Sends a body, which is refused if it has an {@code etag} that is no longer the resource's. */
  JsonNode send(String method, String path, JsonNode body, String permission)
      throws AdminException {
    JsonNode answer = call(method, path, body, permission);
    if (answer == null) {
      throw new AdminException(Kind.REFUSED, "BigQuery has no " + path);
    }
    return answer;
  }

  @Override
  public void close() {
    tokens.close();
  }

  private @Nullable JsonNode call(
      String method, String path, @Nullable JsonNode body, String permission)
      throws AdminException {
    try {
      HttpURLConnection connection = egress.connection(origin.resolve("/bigquery/v2/" + path));
      connection.setConnectTimeout(TIMEOUT_MILLIS);
      connection.setReadTimeout(TIMEOUT_MILLIS);
      headers().forEach((name, values) -> connection.setRequestProperty(name, values.get(0)));
      if (body != null) {
        write(connection, method, body);
      }
      int status = connection.getResponseCode();
      try (InputStream in =
          status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
        byte[] reply = in == null ? new byte[0] : in.readNBytes(MAX_REPLY_BYTES);
        return judge(status, parse(reply), permission);
      }
    } catch (IOException e) {
      throw new AdminException(
          Kind.FATAL,
          "no answer from " + origin + ": " + e + ". Check the uplink and https_proxy.");
    }
  }

  private static void write(HttpURLConnection connection, String method, JsonNode body)
      throws IOException {
    if (!method.equals("POST")) {
      // HttpURLConnection has no PATCH. Google's own Java client sends this header too.
      connection.setRequestProperty("X-HTTP-Method-Override", method);
    }
    if (body.has("etag")) {
      connection.setRequestProperty("If-Match", body.path("etag").asText());
    }
    connection.setRequestProperty("Content-Type", "application/json");
    connection.setDoOutput(true);
    try (OutputStream out = connection.getOutputStream()) {
      out.write(JSON.writeValueAsBytes(body));
    }
  }

  private static JsonNode parse(byte[] reply) {
    try {
      return JSON.readTree(reply);
    } catch (IOException notJson) {
      return JSON.missingNode();
    }
  }

  private @Nullable JsonNode judge(int status, JsonNode reply, String permission)
      throws AdminException {
    if (status == 200 && reply.isObject()) {
      return reply;
    }
    String message = BigQueryFailures.withoutTokens(reply.at("/error/message").asText());
    String said =
        "BigQuery said %d: %s"
            .formatted(
                status,
                operatorsToken == null ? message : message.replace(operatorsToken, "[token]"));
    boolean isThrottled = reply.at("/error/errors/0/reason").asText().equals("rateLimitExceeded");
    if (isThrottled || Set.of(409, 412, 429, 500, 502, 503, 504).contains(status)) {
      throw new AdminException(Kind.PASSING, said);
    } else if (!reply.has("error")) {
      throw new AdminException(
          Kind.FATAL,
          "%s answered with HTTP %d, and not as BigQuery does; check for a captive portal or a proxy"
              .formatted(origin, status));
    } else if (status == 404) {
      return null;
    } else if (status == 401) {
      throw new AdminException(
          Kind.FATAL, "the credentials of " + who() + " were refused. " + said);
    }
    String remedy = isOperator ? ". " : ". Grant that, or give an operator's --credentials. ";
    throw new AdminException(
        Kind.REFUSED, status == 403 ? who() + " needs " + permission + remedy + said : said);
  }

  private Map<String, List<String>> headers() throws AdminException {
    if (operatorsToken != null) {
      return Map.of("Authorization", List.of("Bearer " + operatorsToken));
    }
    try {
      return tokens.headers().join();
    } catch (CompletionException e) {
      DeliveryFailure failure = DeliveryFailure.from(e);
      throw new AdminException(Kind.FATAL, failure.detail() + ". " + failure.advice());
    }
  }

  private static BigQuerySettings settingsFor(
      BigQuerySettings gateway, @Nullable OperatorLogin operator) throws AdminException {
    if (operator instanceof OperatorLogin.OauthClient) {
      throw new AdminException(
          Kind.FATAL, "BigQuery takes a token or a service account's key, and not a client");
    }
    try {
      return operator instanceof OperatorLogin.JsonKey key
          ? new BigQuerySettings(gateway.endpoint(), ServiceAccountKey.parse(key.json()), null)
          : gateway;
    } catch (IllegalArgumentException e) {
      throw new AdminException(Kind.FATAL, String.valueOf(e.getMessage()));
    }
  }
}
