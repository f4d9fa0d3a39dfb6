package io.headwater.system.counts;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.api.AdminApi;
import io.headwater.app.cli.Commands;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.json.Json;
import io.headwater.app.run.Gateway;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.Protocol;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.protocol.ProtocolClient;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A whole gateway in this process, with listeners of each protocol on free ports. */
public final class InProcessGateway implements AutoCloseable {
  public final Gateway running;
  private final Path file;

  /** Each of {@code listenerKeys} gives one listener for each protocol. */
  public InProcessGateway(Path directory, String settings, String... listenerKeys)
      throws IOException, ConfigException {
    String listeners =
        Stream.of(listenerKeys)
            .flatMap(
                keys ->
                    Protocol.BUILT_IN.stream()
                        .map(
                            protocol ->
                                "  - {protocol: %s, address: '127.0.0.1:0', %s}\n"
                                    .formatted(protocol.label(), keys)))
            .collect(Collectors.joining());
    file =
        Files.writeString(
            directory.resolve("headwater.yaml"),
            "admin: {address: '127.0.0.1:%d'}\nlisteners:\n%s%s"
                .formatted(GatewayProcess.freePort(), listeners, settings));
    running = Gateway.start(ConfigLoader.load(file, Map.of()), AdminApi::routes);
  }

  /** The ports of the listeners that one of the constructor's keys gave. */
  Map<Protocol, Integer> ports(int index) {
    return Protocol.BUILT_IN.stream()
        .collect(
            Collectors.toMap(
                protocol -> protocol,
                protocol ->
                    running.sources().listeners().stream()
                        .filter(listener -> listener.protocol().equals(protocol))
                        .flatMap(listener -> listener.addresses().stream())
                        .toList()
                        .get(index)
                        .port()));
  }

  Socket connect(int index, Protocol protocol) throws IOException {
    Socket socket = new Socket("127.0.0.1", ports(index).get(protocol));
    socket.setSoTimeout((int) ProtocolClient.TIMEOUT.toMillis());
    return socket;
  }

  /** The whole reply to a request on the first HTTP listener. A char stands for a byte. */
  public String http(String methodAndUrl, String body, String... headers) throws IOException {
    try (Socket socket = connect(0, Protocol.HTTP)) {
      socket.getOutputStream().write(request(methodAndUrl, body, headers).getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }

  static String request(String methodAndUrl, String body, String... headers) {
    return "%s HTTP/1.1\r\nConnection: close\r\nContent-Length: %d\r\n%s\r\n%s"
        .formatted(
            methodAndUrl,
            body.length(),
            Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining()),
            body);
  }

  /** All that a command prints. */
  public String cli(String... arguments) {
    return Commands.run(
        Stream.concat(Stream.of(arguments), Stream.of("--config", file.toString()))
            .toArray(String[]::new));
  }

  JsonNode device(String name) throws IOException {
    return Json.MAPPER.readTree(cli("devices", name, "--json")).at("/devices/0");
  }

  String metrics() {
    URI url = URI.create("http://" + running.adminAddress() + "/metrics");
    return GatewayProcess.send(HttpRequest.newBuilder(url)).join().body();
  }

  @Override
  public void close() throws IOException {
    running.close();
  }
}
