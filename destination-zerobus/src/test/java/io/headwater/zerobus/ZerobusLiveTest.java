package io.headwater.zerobus;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.TestLink;
import io.headwater.core.uplink.UplinkMeter;
import io.headwater.zerobus.metered.MeteredFixture;
import io.headwater.zerobus.sdk.SdkDestination;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Checks against a real workspace what the stand-in assumes. See docs/internals/testing.md. */
@EnabledIfEnvironmentVariable(named = "ZEROBUS_TEST_TABLE", matches = ".+")
@EnabledIfEnvironmentVariable(named = "DATABRICKS_CLIENT_SECRET", matches = ".+")
class ZerobusLiveTest {
  private final TableName table = new TableName(variable("ZEROBUS_TEST_TABLE"));

  @Test
  void acknowledgesGoodRowsAndBlamesABadOne() {
    try (SdkDestination destination = destination(variable("DATABRICKS_CLIENT_SECRET"))) {
      TableStream stream = ZerobusFixture.result(destination.open(table));
      assertThat(
              ZerobusFixture.result(
                  stream.send(
                      ZerobusFixture.rows(
                          "{\"id\":1,\"name\":\"Zoë 🌡\"}", ZerobusFixture.json(2)))))
          .isEmpty();
      DeliveryFailure failure =
          ZerobusFixture.failure(stream.send(ZerobusFixture.rows("{\"id\":\"72F\"}")));
      assertThat(failure.problem()).as(failure.detail()).isEqualTo(Problem.BAD_ROW);
    }
  }

  @Test
  void acknowledgesRowsAsArrowOnTwoStreamsWithOneToken() {
    try (MeteredFixture rig =
        new MeteredFixture(
            settings(variable("DATABRICKS_CLIENT_SECRET")),
            System.getenv(),
            ZerobusFixture.TIMEOUT)) {
      for (String row : List.of("{\"id\":3,\"name\":\"Zoë 🌡\"}", ZerobusFixture.json(4))) {
        // A refusal fails the open or the batch, with its reason.
        TableStream stream = rig.open(table);
        assertThat(ZerobusFixture.result(stream.send(ZerobusFixture.rows(row)))).isEmpty();
        stream.close();
      }
      TableTransport way = rig.destination.transport(table);
      System.out.println(table + " went as " + way.name() + ": " + way.reason());
      assertThat(way.name()).as(way.reason()).isEqualTo("arrow");
    }
  }

  @Test
  void namesAMissingTable() {
    try (SdkDestination destination = destination(variable("DATABRICKS_CLIENT_SECRET"))) {
      DeliveryFailure failure =
          ZerobusFixture.failure(destination.open(new TableName(table + "_missing")));
      assertThat(failure.problem()).as(failure.detail()).isEqualTo(Problem.TABLE);
    }
  }

  @Test
  void namesAWrongSecret() {
    try (SdkDestination destination = destination("not-the-secret")) {
      DeliveryFailure failure = ZerobusFixture.failure(destination.open(table));
      assertThat(failure.problem()).as(failure.detail()).isEqualTo(Problem.CREDENTIALS);
    }
  }

  private static SdkDestination destination(String secret) {
    return new SdkDestination(
        settings(secret),
        new TestLink(Duration.ofSeconds(60)).context(System.getenv(), UplinkMeter.NONE));
  }

  private static WorkspaceSettings settings(String secret) {
    return new WorkspaceSettings(
        WorkspaceSettings.parseWorkspaceUrl(variable("DATABRICKS_HOST")),
        WorkspaceSettings.parseEndpoint(variable("ZEROBUS_ENDPOINT")),
        variable("DATABRICKS_CLIENT_ID"),
        secret);
  }

  private static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), "Set " + name);
  }
}
