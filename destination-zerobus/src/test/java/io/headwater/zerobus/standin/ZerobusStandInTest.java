package io.headwater.zerobus.standin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.zerobus.sdk.SdkDestination;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The parts of the stand-in that the destination's tests do not reach. */
class ZerobusStandInTest {
  private static final String TABLE = "main.iot.readings";
  private static final String PLAIN_FORM = "grant_type=client_credentials&scope=all-apis";

  private final ZerobusStandIn standIn =
      ZerobusStandIn.start()
          .table(TABLE, "id BIGINT NOT NULL, s STRUCT<a:INT>, rest VARIANT RESCUE");
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AfterEach
  void close() {
    standIn.close();
  }

  @Test
  void describesATableAndItsRescueColumn() throws Exception {
    String token = token(PLAIN_FORM).getString("access_token");
    var columns = get("tables/" + TABLE, token).getJsonArray("columns");
    assertThat(columns.getJsonObject(0).getMap())
        .containsEntry("type_name", "LONG")
        .containsEntry("nullable", false)
        .containsEntry("position", 0);
    assertThat(columns.getJsonObject(1).getString("type_text")).isEqualTo("struct<a:int>");
    assertThat(columns.getJsonObject(1).getString("type_json"))
        .contains("{\"name\":\"a\",\"type\":\"integer\"");

    String tags = "entity-tag-assignments/columns/" + TABLE;
    assertThat(get(tags + ".rest/tags", token).encode()).contains("zerobus-rescue");
    assertThat(get(tags + ".id/tags", token).getJsonArray("tag_assignments")).isEmpty();
    assertThat(get("tables/" + TABLE, "forged").getString("error_code"))
        .isEqualTo("UNAUTHENTICATED");
    standIn.dropTable(TABLE);
    assertThat(get("tables/" + TABLE, token).getString("error_code"))
        .isEqualTo("TABLE_DOES_NOT_EXIST");
  }

  @ParameterizedTest
  @CsvSource({
    "api://databricks/workspaces/9/zerobusDirectWriteApi, invalid_target",
    "api://databricks/workspaces/127/zerobusDirectWriteApi, invalid_authorization_details"
  })
  void checksWhatATokenIsAskedFor(String resource, String error) throws Exception {
    assertThat(
            token(PLAIN_FORM + "&authorization_details=%5B%5D&resource=" + resource)
                .getString("error"))
        .isEqualTo(error);
    assertThat(standIn.counts().tokensMinted()).isZero();
  }

  @Test
  void aNewColumnReachesOnlyNewStreams() throws Exception {
    List<Row> rows = List.of(new Row("{\"added\":1}".getBytes(UTF_8), Set.of()));
    try (SdkDestination destination = standIn.destination()) {
      standIn.table(TABLE, "id BIGINT");
      TableStream before = destination.open(new TableName(TABLE)).get();
      standIn.table(TABLE, "id BIGINT, added INT");
      destination.open(new TableName(TABLE)).get().send(rows).get();
      assertThatThrownBy(() -> before.send(rows).get())
          .hasMessageContaining("unrecognized field name \"added\"");
    }
    assertThat(standIn.rows(TABLE))
        .containsExactly(new ZerobusStandIn.StoredRow(TABLE, "{\"added\":1}", 2, false));
    assertThat(standIn.counts().mostStreamsOpen()).isEqualTo(2);
  }

  private JsonObject token(String form) throws Exception {
    String credentials = ZerobusStandIn.CLIENT_ID + ":" + ZerobusStandIn.CLIENT_SECRET;
    return send(
        HttpRequest.newBuilder(standIn.workspaceUrl().resolve("/oidc/v1/token"))
            .header(
                "authorization",
                "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)))
            .header("content-type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form)));
  }

  private JsonObject get(String path, String token) throws Exception {
    URI url = standIn.workspaceUrl().resolve("/api/2.1/unity-catalog/" + path);
    return send(HttpRequest.newBuilder(url).header("authorization", "Bearer " + token));
  }

  private JsonObject send(HttpRequest.Builder request) throws Exception {
    return new JsonObject(http.send(request.build(), HttpResponse.BodyHandlers.ofString()).body());
  }
}
