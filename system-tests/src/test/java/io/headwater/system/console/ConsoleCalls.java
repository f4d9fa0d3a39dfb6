package io.headwater.system.console;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.testing.Await;
import io.headwater.system.counts.InProcessGateway;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.List;

/** The calls that the console's page makes, to a gateway whose destination is {@code main}. */
record ConsoleCalls(InProcessGateway gateway) {
  JsonNode call(String name, String body) throws IOException {
    String token = Files.readString(gateway.running.store().config().location().adminTokenFile());
    return Json.MAPPER.readTree(send("/api/console/" + name, body, token.strip()).body());
  }

  HttpResponse<String> send(String path, String body, String token) {
    return GatewayProcess.send(
            request(path)
                .header("Authorization", "Bearer " + token)
                .POST(HttpRequest.BodyPublishers.ofString(body)))
        .join();
  }

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + gateway.running.adminAddress() + path));
  }

  /** Each line of a Test, as in {@code main.iot.readings passed: ...}. */
  List<String> test() throws IOException {
    return call("test", "{\"destination\":\"main\"}")
        .path("tables")
        .valueStream()
        .map(
            line ->
                "%s %s: %s %s"
                    .formatted(
                        line.path("table").asText(),
                        line.path("ok").asBoolean() ? "passed" : "failed",
                        line.path("detail").asText(),
                        line.path("advice").asText()))
        .toList();
  }

  JsonNode letters() throws IOException {
    return call("dead-letters", "{}");
  }

  /** Each group of dead letters, as its count, cause and reason. */
  List<String> groups() throws IOException {
    return letters()
        .path("groups")
        .valueStream()
        .map(
            group ->
                "%s %s: %s"
                    .formatted(
                        group.path("count"),
                        group.path("cause").asText(),
                        group.path("reason").asText()))
        .toList();
  }

  JsonNode replayLargestGroup() throws IOException {
    return call("dead-letters/replay", "{\"group\":" + letters().at("/groups/0/id") + "}");
  }

  String post(String source, String body) throws IOException {
    return gateway.http("POST /ingest/" + source, body);
  }

  void awaitDrained() {
    Await.until("nothing is queued", () -> gateway.running.status().counts().queued() == 0);
  }
}
