package io.headwater.app.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.headwater.app.admin.AdminRoute;
import io.headwater.app.json.Json;
import io.headwater.app.testing.LiveGateway;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.Protocol;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** docs/openapi.yaml, against a running gateway. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OpenApiTest {
  private static final String JSON = "application/json";
  private static final String LINES = "application/x-ndjson";

  @TempDir static Path directory;
  private static LiveGateway live;
  private static JsonNode spec;
  private static String token;

  private record Call(String method, String path, JsonNode item, JsonNode operation) {
    boolean isAdmin() {
      return !item.has("servers");
    }

    /** The examples are sent with no credentials. */
    boolean needsAClient() {
      return !isAdmin() && !operation.at("/security/0").isEmpty();
    }

    int success() {
      return operation.path("responses").has("204") ? 204 : 200;
    }

    @Override
    public String toString() {
      return method + " " + path;
    }
  }

  @BeforeAll
  static void start() throws IOException, ConfigException {
    String yaml = Files.readString(Path.of("../docs/openapi.yaml"));
    spec = Json.MAPPER.valueToTree(new Load(LoadSettings.builder().build()).loadFromString(yaml));
    live =
        new LiveGateway(
            directory,
            """
            otlp: {traces: main.otel.traces, logs: main.otel.logs, metrics: main.otel.metrics}
            routes:
              - {match: "button", table: main.iot.buttons, http_get: true}
            """);
    token = Files.readString(live.gateway().store().config().location().adminTokenFile()).strip();
  }

  @AfterAll
  static void stop() throws IOException {
    live.close();
  }

  @Test
  void theDocumentHasEveryAdminRouteAndNoOther() {
    assertThat(calls().filter(Call::isAdmin).map(Call::toString))
        .containsExactlyInAnyOrderElementsOf(
            AdminApi.routes(live.gateway()).stream()
                .filter(route -> route.access() != AdminRoute.Access.PAGE)
                .filter(route -> !route.path().startsWith("/api/console/"))
                .map(route -> route.method() + " " + route.path())
                .toList());
  }

  @Test
  void whatTheDocumentCallsSignedNeedsTheToken() throws IOException {
    for (Call call : calls().filter(Call::isAdmin).toList()) {
      boolean isSigned = !call.operation().has("security");
      assertThat(check(call, request(call, example(call))) == 401)
          .as("%s", call)
          .isEqualTo(isSigned);
    }
  }

  @Test
  void refusalsConformToTheDocument() throws IOException {
    for (Call call :
        calls().filter(one -> one.path().matches("/api/(pause|tail|devices)")).toList()) {
      for (String body : List.of("{", "[]", "{\"destinaton\":\"main\"}")) {
        assertThat(check(call, signed(request(call, body)))).as("%s %s", call, body).isEqualTo(400);
      }
    }
    for (Call call :
        calls().filter(one -> one.toString().matches("POST /(ingest|zerobus|v1).*")).toList()) {
      assertThat(check(call, request(call, "{"))).as("%s", call).isEqualTo(400);
    }
  }

  @Test
  void everyAdminPostNamesAnUnknownField() {
    for (AdminRoute route : AdminApi.routes(live.gateway())) {
      if (route.method().name().equals("POST")) {
        assertThat(refusal(route.path(), "{\"tabel\":\"main.iot.readings\"}"))
            .as(route.path())
            .contains("'tabel' is not known");
        assertThat(refusal(route.path(), "[]")).as(route.path()).contains("not a JSON object");
      }
    }
  }

  private static String refusal(String path, String body) {
    HttpResponse<String> reply =
        LiveGateway.send(signed(live.admin(path)).POST(HttpRequest.BodyPublishers.ofString(body)));
    assertThat(reply.statusCode()).as("%s %s", path, body).isEqualTo(400);
    return reply.body();
  }

  /** In the file's order, which has records first and the drain last. */
  @Test
  @Order(Integer.MAX_VALUE)
  void everyExampleGetsAReplyThatConforms() throws IOException {
    for (Call call : calls().toList()) {
      HttpRequest.Builder request = request(call, example(call));
      assertThat(check(call, call.isAdmin() ? signed(request) : request))
          .as("%s", call)
          .isEqualTo(call.needsAClient() ? 403 : call.success());
    }
    assertThat(live.post("main.iot.readings", "{\"t\":1}")).isEqualTo(503);
  }

  private static Stream<Call> calls() {
    return spec.path("paths")
        .propertyStream()
        .flatMap(
            path ->
                Stream.of("get", "post", "put")
                    .filter(path.getValue()::has)
                    .map(
                        method ->
                            new Call(
                                method.toUpperCase(Locale.ROOT),
                                path.getKey(),
                                path.getValue(),
                                path.getValue().get(method))));
  }

  private static String example(Call call) {
    JsonNode content = resolved(call.operation().path("requestBody")).path("content");
    if (content.isEmpty()) {
      return "";
    }
    JsonNode media = content.iterator().next();
    JsonNode example = media.required("example");
    assertConforms(call, media.path("schema"), example);
    if (example.isTextual()) {
      return example.asText();
    }
    return content.has(JSON)
        ? example.toString()
        : example
            .propertyStream()
            .map(field -> field.getKey() + "=" + field.getValue().asText())
            .collect(Collectors.joining("&"));
  }

  private static HttpRequest.Builder request(Call call, String body) {
    String target = call.path();
    for (JsonNode listed : call.operation().path("parameters")) {
      JsonNode parameter = resolved(listed);
      String name = parameter.path("name").asText();
      String example = parameter.path("example").asText();
      String pair = example.isEmpty() ? "t=" + parameter.at("/example/t") : name + "=" + example;
      target =
          parameter.path("in").asText().equals("query")
              ? target + (target.contains("?") ? "&" : "?") + pair
              : target.replace("{" + name + "}", example);
    }
    HttpRequest.Builder request =
        call.isAdmin()
            ? live.admin(target)
            : HttpRequest.newBuilder(URI.create("http://" + live.address(Protocol.HTTP) + target));
    resolved(call.operation().path("requestBody"))
        .path("content")
        .propertyStream()
        .findFirst()
        .ifPresent(media -> request.header("Content-Type", media.getKey()));
    return request.method(call.method(), HttpRequest.BodyPublishers.ofString(body));
  }

  private static HttpRequest.Builder signed(HttpRequest.Builder request) {
    return request.header("Authorization", "Bearer " + token);
  }

  /** Checks the reply against the file, and returns its status. */
  private static int check(Call call, HttpRequest.Builder request) throws IOException {
    HttpResponse<Stream<String>> reply =
        LiveGateway.HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofLines()).join();
    JsonNode responses = call.operation().path("responses");
    String status = String.valueOf(reply.statusCode());
    if (status.equals("204")) {
      reply.body().close();
      return reply.statusCode();
    }
    String type = reply.headers().firstValue("Content-Type").orElseThrow().split(";", -1)[0];
    JsonNode media =
        resolved(responses.path(responses.has(status) ? status : "default"))
            .path("content")
            .path(type);
    assertThat(media.has("schema")).as("%s answers %s with %s", call, status, type).isTrue();
    boolean isEndless = call.path().equals("/api/tail") && type.equals(LINES);
    if (isEndless) {
      live.post("main.iot.readings", "{\"t\":1}");
    }
    try (Stream<String> body = reply.body()) {
      for (String line : (isEndless ? body.limit(2) : body).toList()) {
        if (type.equals(JSON) || type.equals(LINES)) {
          assertThat(line).as("%s", call).doesNotStartWith("{\"error\":");
          assertConforms(call, media.path("schema"), Json.MAPPER.readTree(line));
        }
      }
    }
    return reply.statusCode();
  }

  private static void assertConforms(Call call, JsonNode schema, JsonNode value) {
    ObjectNode root = schema.deepCopy();
    root.set("components", spec.get("components"));
    assertThat(
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                .getSchema(root)
                .validate(value))
        .as("%s: %s", call, value)
        .isEmpty();
  }

  private static JsonNode resolved(JsonNode node) {
    return node.has("$ref") ? spec.requiredAt(node.get("$ref").asText().substring(1)) : node;
  }
}
