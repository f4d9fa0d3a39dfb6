package io.headwater.system.rig.protocol;

import io.headwater.core.model.Protocol;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.util.concurrent.CompletableFuture;

/** The JDK's HTTP client, with one record in each request. */
final class HttpSender implements ProtocolClient {
  private final HttpClient client;
  private final HttpRequest.Builder request;

  HttpSender(GatewayAddresses addresses, Login login, String table)
      throws IOException, GeneralSecurityException {
    HttpClient.Builder builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    client = (addresses.ca() == null ? builder : builder.sslContext(addresses.tls(login))).build();
    request =
        HttpRequest.newBuilder(URI.create(addresses.url(Protocol.HTTP) + "/ingest/" + table))
            .timeout(TIMEOUT);
    login.headers().forEach(request::header);
  }

  @Override
  public CompletableFuture<?> send(String json) {
    return client
        .sendAsync(
            request.POST(HttpRequest.BodyPublishers.ofString(json)).build(),
            HttpResponse.BodyHandlers.ofString())
        .thenAccept(
            response -> {
              if (response.statusCode() != 200) {
                throw new IllegalStateException(
                    "HTTP " + response.statusCode() + " " + response.body());
              }
            });
  }

  @Override
  public void close() {
    // In Java 17 the client's connections end when it is collected.
  }
}
