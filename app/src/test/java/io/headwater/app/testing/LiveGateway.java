package io.headwater.app.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.app.api.AdminApi;
import io.headwater.app.cli.Main;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.run.Gateway;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.testing.FreePorts;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A gateway in this process, on free ports, and the commands that talk to it. */
public final class LiveGateway implements AutoCloseable {
  public static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Path file;
  private Gateway gateway;

  /** A command that runs on a thread of its own. */
  public record Run(StringWriter out, StringWriter err, CompletableFuture<Integer> status) {
    /** The standard output, once it has exited with this status. */
    public String exits(int expected) {
      assertThat(status.orTimeout(100, TimeUnit.SECONDS).join())
          .as("%s%s", out, err)
          .isEqualTo(expected);
      return out.toString();
    }
  }

  public LiveGateway(Path directory, String settings) throws IOException, ConfigException {
    int adminPort = FreePorts.next();
    file =
        Files.writeString(
            directory.resolve("headwater.yaml"),
            """
            admin: {address: "127.0.0.1:%d"}
            listeners:
              - {protocol: mqtt, address: "127.0.0.1:0"}
              - {protocol: http, address: "127.0.0.1:0"}
            destinations: {main: {type: local}}
            """
                    .formatted(adminPort)
                + settings);
    gateway = Gateway.start(ConfigLoader.load(file, Map.of()), AdminApi::routes);
  }

  public void restart() throws IOException, ConfigException {
    gateway.close();
    gateway = Gateway.start(ConfigLoader.load(file, Map.of()), AdminApi::routes);
  }

  public Gateway gateway() {
    return gateway;
  }

  public Address address(Protocol protocol) {
    return gateway.sources().listeners().stream()
        .filter(listener -> listener.protocol().equals(protocol))
        .findAny()
        .orElseThrow()
        .addresses()
        .get(0);
  }

  public Run launch(String... arguments) {
    StringWriter out = new StringWriter();
    return launch(out, new PrintWriter(out, true), arguments);
  }

  public Run launch(StringWriter out, PrintWriter printer, String... arguments) {
    StringWriter err = new StringWriter();
    String[] all =
        Stream.concat(Stream.of(arguments), Stream.of("--config", file.toString()))
            .toArray(String[]::new);
    return new Run(
        out,
        err,
        CompletableFuture.supplyAsync(
            () -> Main.run(printer, new PrintWriter(err, true), all),
            task -> new Thread(task).start()));
  }

  public String cli(String... arguments) {
    return launch(arguments).exits(0);
  }

  public int post(String source, String body) {
    return send(HttpRequest.newBuilder(
                URI.create("http://" + address(Protocol.HTTP) + "/ingest/" + source))
            .POST(HttpRequest.BodyPublishers.ofString(body)))
        .statusCode();
  }

  public HttpRequest.Builder admin(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + gateway.adminAddress() + path));
  }

  public static HttpResponse<String> send(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  public static void until(Callable<Boolean> condition) {
    await().atMost(Duration.ofSeconds(60)).until(condition);
  }

  @Override
  public void close() throws IOException {
    gateway.close();
  }
}
