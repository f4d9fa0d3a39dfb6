package io.headwater.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import io.headwater.app.backlog.Answers;
import io.headwater.app.backlog.Operation;
import io.headwater.app.config.Config;
import io.headwater.core.model.Address;
import io.headwater.local.SqlResult;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The CLI's side of the admin API. Every call blocks. */
public final class AdminClient {
  private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
  private static final int ANSWER_TIMEOUT_MILLIS = 120_000;

  private final Address address;
  private final Path tokenFile;

  public AdminClient(Config config) {
    this.address = config.admin().fromThisMachine();
    this.tokenFile = config.adminTokenFile();
  }

  public JsonNode status() throws IOException {
    return answer(connect("/api/status", null));
  }

  public SqlResult sql(String query) throws IOException {
    JsonNode request = Json.MAPPER.createObjectNode().put("sql", query);
    return Json.MAPPER.treeToValue(answer(connect("/api/sql", request)), SqlResult.class);
  }

  /** Has the gateway run an operation, and returns its result. */
  public JsonNode run(Operation operation, JsonNode request, Answers answers) throws IOException {
    HttpURLConnection call = connect(operation.path(), request);
    if (!OperationsApi.CONTENT_TYPE.equals(call.getContentType())) {
      return answer(call);
    }
    try (MappingIterator<JsonNode> lines =
        Json.MAPPER.readerFor(JsonNode.class).readValues(call.getInputStream())) {
      while (lines.hasNextValue()) {
        JsonNode line = lines.nextValue();
        if (line.has("item")) {
          answers.item(line.get("item"));
        } else if (line.has("progress")) {
          answers.progress(line.get("progress").asText());
        } else if (line.has("result")) {
          return line.get("result");
        } else {
          throw new IOException(line.path("error").asText());
        }
      }
    }
    throw new IOException("the gateway stopped before the command had finished");
  }

  /** A call with a body is a POST, and signs in. */
  private HttpURLConnection connect(String path, @Nullable JsonNode body) throws IOException {
    HttpURLConnection call =
        (HttpURLConnection)
            URI.create("http://" + address + path).toURL().openConnection(Proxy.NO_PROXY);
    call.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
    call.setReadTimeout(ANSWER_TIMEOUT_MILLIS);
    call.setInstanceFollowRedirects(false);
    if (body != null) {
      AdminToken token = AdminToken.read(tokenFile);
      if (token != null) {
        call.setRequestProperty("Authorization", token.authorization());
      }
      call.setRequestProperty("Content-Type", "application/json");
      call.setDoOutput(true);
    }
    try {
      call.connect();
    } catch (ConnectException e) {
      throw new NotRunningException(
          "no gateway answers at "
              + address
              + ". Start it with `headwater run`, or name its config with --config.");
    }
    if (body != null) {
      Json.MAPPER.writeValue(call.getOutputStream(), body);
    }
    return call;
  }

  private JsonNode answer(HttpURLConnection call) throws IOException {
    int status = call.getResponseCode();
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
      throw new NotRunningException(
          "the gateway at "
              + address
              + " does not take the token in "
              + tokenFile
              + ". Use the config, the directory and the user that it was started with.");
    }
    if (!"application/json".equals(call.getContentType())) {
      throw new IOException("the program at " + address + " is not a Headwater gateway");
    }
    try (InputStream in =
        status == HttpURLConnection.HTTP_OK ? call.getInputStream() : call.getErrorStream()) {
      JsonNode body = Json.MAPPER.readTree(in);
      if (status != HttpURLConnection.HTTP_OK) {
        throw new IOException(body.path("message").asText("the gateway answered " + status));
      }
      return body;
    }
  }
}
