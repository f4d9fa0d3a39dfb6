package io.headwater.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the guide on the package's config, as it is installed. */
class SecureAGatewayTest {
  @Test
  void devicesSignInOverTlsWithNoConfigWrittenByHand(@TempDir Path directory) throws IOException {
    List.of("curl", "mosquitto_pub").forEach(Needs::program);
    try (Guide guide = new Guide("docs/guides/secure-a-gateway.md", directory)) {
      guide.run("Let a device in");
      guide.run("Let a device in");
      assertThat(guide.run("Use a secret instead")).contains("\"accepted\":1");

      guide.write("devices.csv", guide.samples("csv").get(0));
      assertThat(guide.run("Add many clients")).contains("3 added");
      assertThat(Files.readAllLines(guide.path("devices-secrets.csv"))).hasSize(3);
      assertThat(guide.run("Manage clients")).containsPattern("screen +alarms/#");
      guide.assertAllRan();
    }
  }
}
