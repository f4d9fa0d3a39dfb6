package io.headwater.zerobus.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.uplink.UplinkMeter;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SdkNetworkTest {
  private static final WorkspaceSettings SETTINGS =
      new WorkspaceSettings(
          URI.create("https://work.cloud.example"),
          URI.create("https://1.zerobus.cloud.example"),
          "id",
          "secret");

  @ParameterizedTest
  @CsvSource({
    "https_proxy, socks5://proxy.example:1080, plain HTTP proxy",
    "HTTPS_PROXY, https://u:hunter2@proxy.example, plain HTTP proxy",
    "http_proxy, proxy.example:3128, set http_proxy to http://",
    "SSL_CERT_FILE, pom.xml, not a readable PEM file",
    "SSL_CERT_FILE, missing.pem, not a readable PEM file"
  })
  void whatCannotWorkIsKnownOffline(String variable, String value, String fault) {
    assertThat(new SdkNetwork(SETTINGS, Map.of(variable, value), UplinkMeter.NONE).faults())
        .singleElement()
        .asString()
        .contains(fault)
        .doesNotContain("hunter2");
  }

  @Test
  void schemasGoTheWayOfTokens() throws IOException {
    SdkNetwork network =
        new SdkNetwork(
            SETTINGS,
            Map.of(
                "https_proxy",
                "http://lower:1",
                "HTTPS_PROXY",
                "http://upper:1",
                "no_proxy",
                "*.cloud.example"),
            UplinkMeter.NONE);
    assertThat(network.egress().proxyFor(SETTINGS.workspaceUrl())).hasToString("http://upper:1");
    assertThat(network.paths().get(1)).contains("lower:1");
    assertThat(network.warnings()).singleElement().asString().contains("write .DOMAIN");
  }
}
