package io.headwater.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.Needs;
import io.headwater.zerobus.standin.SqlApi;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the guide on the package's config, as it is installed, against the stand-in. */
class CommissionASiteTest {
  private static final String PAGE = "docs/guides/commission-a-site.md";

  @Test
  void aSignedInDeviceGetsTypedRowsInEightCommands(@TempDir Path directory) throws IOException {
    Needs.program("mosquitto_pub");
    try (ZerobusStandIn cloud = ZerobusStandIn.start();
        Guide guide = new Guide(PAGE, directory)) {
      List<String> commands =
          guide.samples("sh").stream().flatMap(block -> block.replace("\\\n", "").lines()).toList();
      assertThat(commands)
          .hasSizeLessThanOrEqualTo(8)
          .allMatch(line -> line.matches("(sudo (headwater|systemctl)|mosquitto_pub) [^;&|<>]*"));
      assertThat(guide.samples("yaml")).isEmpty();
      assertThat(guide.samples("sql")).isEmpty();

      String answers =
          "%s\n%s\n%s\n%s\n"
              .formatted(
                  cloud.workspaceUrl(),
                  cloud.endpoint(),
                  ZerobusStandIn.CLIENT_ID,
                  ZerobusStandIn.CLIENT_SECRET);
      Files.writeString(guide.path("answers"), answers);
      guide.write("yes", "yes\n");
      guide.write("token.txt", SqlApi.OPERATOR_TOKEN + "\n");
      guide
          .replace("--ask", "--ask <answers")
          .replace("sudo headwater table", "<yes sudo headwater table");

      // The package starts the service, with its local destination.
      guide.shell("systemctl start").ok();
      guide.run("Connect the gateway");
      guide.run("Let a device in");
      guide.run("Let a device in");
      assertThat(guide.run("Make its route and table")).contains("Type yes", "0 failed");
      guide.assertAllRan();

      String table = "main.iot.pumps_pump_7_state";
      Await.until("the reading is a row", () -> cloud.rows(table).size() == 1);
      assertThat(cloud.rows(table).get(0).json())
          .contains("\"bar\":4.2", "\"running\":true", "\"time\":1772608509000000");
      assertThat(Files.readString(guide.path("/etc/headwater/headwater.yaml")))
          .doesNotContain(ZerobusStandIn.CLIENT_SECRET);
    }
  }
}
