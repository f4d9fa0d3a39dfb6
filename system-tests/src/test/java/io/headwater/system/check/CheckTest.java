package io.headwater.system.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckTest {
  private static final String TABLE = "main.iot.readings";
  private static final String ROUTES =
      """
      routes:
        - {match: "tele/{device}", table: main.iot.readings, headers: {site: site}}
        - {match: "noise/#", ignore: true}
      """;

  @TempDir Path directory;

  @Test
  void samplesAreFittedToNoSchemaTheLiveOneOrTheKeptOne() throws IOException {
    try (ZerobusStandIn standIn =
            ZerobusStandIn.start()
                .table(TABLE, "device STRING, site STRING, n BIGINT, at TIMESTAMP");
        GatewayProcess gateway =
            new GatewayProcess(directory, GatewayProcess.zerobus(standIn) + ROUTES)) {
      String payload = "{\"n\":\"7\",\"at\":1772608509}";
      String fitted = "{\"n\":7,\"at\":1772608509000000,\"device\":\"a\"";
      assertThat(gateway.cli("check", "--sample", "tele/a", payload).ok())
          .contains("tele/{device}", TABLE, "no schema is known", "\"n\":\"7\"");
      assertThat(
              gateway
                  .cli("check", "--connect", "--sample", "tele/a", payload, "--header", "site=x")
                  .ok())
          .contains(fitted + ",\"site\":\"x\"}", "n to BIGINT, at to TIMESTAMP");
      assertThat(gateway.dataDir()).doesNotExist();
      assertThat(standIn.counts().streamsOpened()).isZero();

      gateway.with(GatewayProcess.SHORT_LIVED).start().post("tele/a", payload).join();
      gateway.awaitDrained();
      assertThat(gateway.cli("check", "--sample", "tele/a", payload).ok())
          .contains(fitted, "left NULL: site");
      assertThat(gateway.count("accepted")).isOne();
      gateway.stop();
      Path csv = Files.writeString(directory.resolve("sample.csv"), "n,site\n1,x\n72F,y\n");
      assertThat(
              failed(
                  gateway.cli(
                      "check", "--sample", "tele/a", "@" + csv, "--content-type", "text/csv")))
          .contains("row 1    {\"n\":1,", "row 2 becomes a dead letter: the column 'n' is BIGINT");
    }
  }

  @Test
  void eachStepOfAConnectionHasItsLine() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "at TIMESTAMP");
        GatewayProcess gateway =
            new GatewayProcess(directory, GatewayProcess.zerobus(standIn) + ROUTES)) {
      assertThat(
              failed(
                  gateway.cli(
                      "check",
                      "--connect",
                      "--table",
                      "main.iot.missing",
                      "--write",
                      TABLE,
                      "{\"at\":\"2026-03-04T07:15:09Z\"}")))
          .containsSubsequence(
              "ok       sign in",
              "FAILED   read the schema of main.iot.missing",
              "GRANT SELECT, MODIFY",
              "ok       read the schema of " + TABLE,
              "note     " + TABLE + " has no hw_id",
              "ALTER TABLE " + TABLE + " ADD COLUMN hw_id STRING;",
              "ok       open a stream to " + TABLE,
              "the row is acknowledged");
      assertThat(failed(gateway.cli("check", "--write", TABLE, "{\"other\":1}")))
          .contains("was not sent", "'other'");
      assertThat(standIn.rows(TABLE))
          .extracting(ZerobusStandIn.StoredRow::json)
          .containsExactly("{\"at\":1772608509000000}");

      gateway.configure(
          GatewayProcess.zerobus(standIn).replace(ZerobusStandIn.CLIENT_SECRET, "stale-secret"));
      assertThat(failed(gateway.cli("check", "--connect")))
          .contains("FAILED   sign in: CREDENTIALS")
          .doesNotContain("stale-secret");
    }
  }

  private static String failed(Program.Result result) {
    assertThat(result.status()).as(result.out() + result.err()).isOne();
    return result.out();
  }
}
