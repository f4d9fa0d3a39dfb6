package io.headwater.app.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.access.KeyFile;
import io.headwater.app.config.AdminConfig;
import io.headwater.app.config.GatewayLocation;
import io.headwater.app.json.Json;
import io.headwater.core.model.Address;
import io.headwater.core.net.PemFiles;
import io.headwater.core.status.GatewayStatus;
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
import java.util.Map;
import java.util.Objects;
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

  public AdminClient(GatewayLocation location) {
    this.admin = location.admin();
    this.address = admin.address().fromThisMachine();
    this.tokenFile = location.adminTokenFile();
  }

  public GatewayStatus status() throws IOException {
    return answer(connect("/api/status", null), GatewayStatus.class);
  }

  public <A> A call(AdminCommand<?, AdminCommand.NoArguments, A> command) throws IOException {
    return call(command, new AdminCommand.NoArguments());
  }

  public <Q extends Record, A> A call(AdminCommand<?, Q, A> command, Q request) throws IOException {
    return call(command, request, CommandOutput.NONE);
  }

  /** Has the gateway run a command, and hands what it streams to the output. */
  public <Q extends Record, A> A call(
      AdminCommand<?, Q, A> command, Q request, CommandOutput output) throws IOException {
    HttpURLConnection call = connect(command.path(), request);
    if (!CommandRunner.JSON_LINES.equals(call.getContentType())) {
      return answer(call, command.answer());
    }
    try {
      BufferedReader lines =
          new BufferedReader(new InputStreamReader(call.getInputStream(), UTF_8));
      while (true) {
        Map.Entry<String, JsonNode> line = nextLine(lines, command.kind());
        switch (line.getKey()) {
          case "result" -> {
            return Json.MAPPER.treeToValue(line.getValue(), command.answer());
          }
          case "error" -> throw new IOException(line.getValue().asText());
          default -> output.send(line.getKey(), line.getValue());
        }
      }
    } finally {
      call.disconnect();
    }
  }

  private Map.Entry<String, JsonNode> nextLine(BufferedReader lines, CommandKind kind)
      throws IOException {
    String stopped =
        kind == CommandKind.TAIL
            ? "the gateway at " + address + " has stopped"
            : "the gateway stopped before the command had finished";
    try {
      String line = lines.readLine();
      if (line != null) {
        return Json.MAPPER.readTree(line).properties().iterator().next();
      }
    } catch (IOException e) {
      throw new IOException(stopped + ", or no longer answers", e);
    }
    throw new IOException(stopped);
  }

  /** Sends a request: a POST if it has a body, else a GET. */
  private HttpURLConnection connect(String path, @Nullable Record body) throws IOException {
    HttpURLConnection call =
        (HttpURLConnection) URI.create(admin.url() + path).toURL().openConnection(Proxy.NO_PROXY);
    call.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
    call.setReadTimeout(ANSWER_TIMEOUT_MILLIS);
    call.setInstanceFollowRedirects(false);
    // A kept connection would hide that the gateway has stopped since.
    call.setRequestProperty("Connection", "close");
    if (call instanceof HttpsURLConnection secured) {
      pinCertificate(secured, Objects.requireNonNull(admin.tls()).cert());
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
      String advice = "Start it with `headwater run`, or name its config with --config.";
      throw new NotRunningException("no gateway answers at " + address + ". " + advice);
    }
    if (body != null) {
      Json.MAPPER.writeValue(call.getOutputStream(), body);
    }
    return call;
  }

  /** Trusts only the very certificate in the config, whatever names it has. */
  private static void pinCertificate(HttpsURLConnection call, Path cert) throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, PemFiles.trust(cert).getTrustManagers(), null);
      call.setSSLSocketFactory(context.getSocketFactory());
      call.setHostnameVerifier((host, session) -> presents(session, cert));
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private static boolean presents(SSLSession session, Path cert) {
    try (InputStream pem = Files.newInputStream(cert)) {
      CertificateFactory x509 = CertificateFactory.getInstance("X.509");
      return x509.generateCertificate(pem).equals(session.getPeerCertificates()[0]);
    } catch (IOException | GeneralSecurityException e) {
      return false;
    }
  }

  private <A> A answer(HttpURLConnection call, Class<A> type) throws IOException {
    int status = call.getResponseCode();
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
      String problem = "the gateway at " + address + " does not take the token in " + tokenFile;
      throw new NotRunningException(
          problem + ". Use the config, the directory and the user that it was started with.");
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
      return Json.MAPPER.treeToValue(body, type);
    }
  }

  /** No gateway with this config's data directory answers at its admin address. */
  public static final class NotRunningException extends IOException {
    private static final long serialVersionUID = 1L;

    NotRunningException(String message) {
      super(message);
    }
  }
}
