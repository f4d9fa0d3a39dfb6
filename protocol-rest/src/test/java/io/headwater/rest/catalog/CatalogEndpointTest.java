package io.headwater.rest.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.auth.Principal;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.ingest.Intake;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.CatalogApi;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.source.SocketListener;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.rest.IdempotencyKeys;
import io.headwater.rest.RestProtocol;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CatalogEndpointTest {
  private static final ColumnType TAGS =
      new ColumnType.MapOf(Scalar.INT, new ColumnType.Decimal(9, 2), true);
  private static final TableSchema SCHEMA =
      TableSchema.fixed(
          List.of(
              new Column("id", Scalar.BIGINT, false),
              new Column("tags", TAGS, true),
              new Column("hw_id", Scalar.STRING, false),
              new Column("the rest.x", Scalar.VARIANT, true)),
          "the rest.x");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AutoClose
  private final TestGateway gateway =
      new TestGateway(new MemoryFixture(), TestGateway.NO_ROUTES, Limits.DEFAULTS);

  @BeforeAll
  void start() throws IOException {
    RestProtocol http =
        new RestProtocol(IdempotencyKeys.load(gateway.ingest()), List.of(), this::schemaOf);
    gateway.deploy(
        new SocketListener(
            gateway.ingest(), new TestClients().listenerPort(null, false, Limits.DEFAULTS), http));
  }

  /** Vector escapes the underscore, and the SDK that it uses needs these fields. */
  @Test
  void describesATableAsUnityCatalogDoes() throws Exception {
    JsonObject table = new JsonObject(get(CatalogApi.TABLES + "main.iot.my%5Ftable", true).body());

    assertThat(table.getMap())
        .containsEntry("catalog_name", "main")
        .containsEntry("schema_name", "iot")
        .containsEntry("name", "my_table");
    assertThat(table.getJsonArray("columns"))
        .map(JsonObject.class::cast)
        .map(
            c ->
                c.getValue("position")
                    + " "
                    + c.getValue("type_name")
                    + " "
                    + c.getValue("nullable"))
        .containsExactly("0 LONG false", "1 MAP true", "2 STRING true", "3 VARIANT true");
    assertThat(table.getJsonArray("columns").getJsonObject(1).getString("type_json"))
        .isEqualTo(
            """
            {"name":"tags","type":{"type":"map","keyType":"integer","valueType":"decimal(9,2)",\
            "valueContainsNull":true},"nullable":true,"metadata":{}}\
            """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tables/main.iot.grows | 403 | "headwater_schema":"growing"
          tables/main.iot.hidden | 403 | "headwater_schema":"hidden"
          tables/main.iot.unread | 503 | "headwater_schema":"unknown"
          tables/main.hr.pay | 403 | the client pump may not write main.hr.pay"}
          tables/readings | 404 | is not of the form
          entity-tag-assignments/columns/main.iot.t.the%20rest.x/tags | 200 | "zerobus-rescue"
          entity-tag-assignments/columns/main.iot.t.id/tags | 200 | {"tag_assignments":[]}
          entity-tag-assignments/columns/main.hr.pay.id/tags | 403 | may not write
          entity-tag-assignments/columns/main.iot.t/tags | 404 | is not of the form
          entity-tag-assignments/columns/x | 404 | is not of the form
          """)
  void answersWithWhatItKnows(String path, int status, String part) throws Exception {
    HttpResponse<String> reply = get("/api/2.1/unity-catalog/" + path, true);
    assertThat(reply.statusCode() + " " + reply.body()).startsWith(status + " ").contains(part);
  }

  @Test
  void showsNothingWithoutASignIn() throws Exception {
    assertThat(get(CatalogApi.TABLES + "main.iot.t", false).statusCode()).isEqualTo(401);
  }

  @Test
  void showsNothingWhereAnybodyMayWrite() {
    Intake intake = gateway.ingest().begin(new Sender(Protocol.HTTP, "anybody"));
    for (String path : List.of(CatalogApi.TABLES + "a.b.c", CatalogApi.COLUMNS + "a.b.c.id/tags")) {
      CatalogEndpoint.Answer answer =
          new CatalogEndpoint(this::schemaOf).answer(path, Principal.ANONYMOUS, intake).join();
      assertThat(answer.status() + " " + answer.body())
          .startsWith("403 ")
          .contains("signed in", "\"headwater_schema\":\"hidden\"");
    }
  }

  private CompletableFuture<SchemaAnswer> schemaOf(TableName table) {
    return CompletableFuture.supplyAsync(
        () ->
            switch (table.parts().get(2)) {
              case "grows" -> SchemaAnswer.of(TableSchema.growing(List.of()));
              case "hidden" -> SchemaAnswer.REFUSED;
              case "unread" -> throw new IllegalStateException();
              default -> SchemaAnswer.of(SCHEMA);
            });
  }

  private HttpResponse<String> get(String path, boolean signsIn) throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + gateway.port() + path));
    if (signsIn) {
      request.header("Authorization", "Bearer " + TestClients.PUMP_SECRET);
    }
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
