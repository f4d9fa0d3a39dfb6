package io.headwater.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import io.headwater.app.access.KeyFile;
import io.headwater.app.backlog.Answers;
import io.headwater.app.backlog.Operation;
import io.headwater.app.config.AdminConfig;
import io.headwater.app.config.GatewayLocation;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.model.Address;
import io.headwater.core.net.PemFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.util.Objects;
import java.util.function.Predicate;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** The CLI's side of the admin API. Every call blocks. */
public final class AdminClient {
  private static final int CONNECT_TIMEOUT_MILLIS = 5_000;
  private static final int ANSWER_TIMEOUT_MILLIS = 120_000;

  private final AdminConfig admin;
  private final Address address;
  private final Path tokenFile;

  public AdminClient(GatewayLocation place) {
    this.admin = place.admin();
    this.address = admin.address().fromThisMachine();
    this.tokenFile = place.adminTokenFile();
  }

  public JsonNode status() throws IOException {
    return answer(connect("/api/status", null));
  }

  /** Makes a call that has no arguments. */
  public JsonNode post(String path) throws IOException {
    return post(path, Json.MAPPER.createObjectNode());
  }

  public JsonNode post(String path, JsonNode arguments) throws IOException {
    return answer(connect(path, arguments));
  }

  /** Shows the reader each line of a stream that has no end, until it returns false. */
  public void follow(String path, JsonNode arguments, Predicate<JsonNode> reader)
      throws IOException {
    HttpURLConnection call = connect(path, arguments);
    if (!OperationsApi.CONTENT_TYPE.equals(call.getContentType())) {
      answer(call);
    }
    BufferedReader lines = new BufferedReader(new InputStreamReader(call.getInputStream(), UTF_8));
    try {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (!reader.test(Json.MAPPER.readTree(line))) {
          return;
        }
      }
    } catch (IOException e) {
      throw new IOException("the gateway at " + address + " has stopped, or no longer answers", e);
    } finally {
      call.disconnect();
    }
    throw new IOException("the gateway at " + address + " has stopped");
  }

  public SqlResult sql(String query) throws IOException {
    JsonNode request = Json.MAPPER.createObjectNode().put("sql", query);
    return Json.MAPPER.treeToValue(post("/api/sql", request), SqlResult.class);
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

  /** A call with a body is a POST. */
  private HttpURLConnection connect(String path, @Nullable JsonNode body) throws IOException {
    HttpURLConnection call =
        (HttpURLConnection) URI.create(admin.url() + path).toURL().openConnection(Proxy.NO_PROXY);
    call.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
    call.setReadTimeout(ANSWER_TIMEOUT_MILLIS);
    call.setInstanceFollowRedirects(false);
    // A kept connection would hide that the gateway has stopped since.
    call.setRequestProperty("Connection", "close");
    if (call instanceof HttpsURLConnection secured) {
      trustOnlyOurs(secured);
    }
    String token = KeyFile.read(tokenFile);
    if (token != null) {
      call.setRequestProperty("Authorization", "Bearer " + token);
    }
    if (body != null) {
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

  /** The certificate is the very one in the config, whatever names it has. */
  private void trustOnlyOurs(HttpsURLConnection call) throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          null,
          PemFiles.trust(Objects.requireNonNull(admin.tls()).cert()).getTrustManagers(),
          null);
      call.setSSLSocketFactory(context.getSocketFactory());
      call.setHostnameVerifier((host, session) -> isOurs(session));
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private boolean isOurs(SSLSession session) {
    try (InputStream pem = Files.newInputStream(Objects.requireNonNull(admin.tls()).cert())) {
      return CertificateFactory.getInstance("X.509")
          .generateCertificate(pem)
          .equals(session.getPeerCertificates()[0]);
    } catch (IOException | GeneralSecurityException e) {
      return false;
    }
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
