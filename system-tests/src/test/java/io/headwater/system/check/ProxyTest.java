package io.headwater.system.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.CountingProxy;
import io.headwater.core.testing.Program;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real SDK reads the process's environment, so each case is a run of {@code check}. */
class ProxyTest {
  private static final String TABLE = "main.iot.readings";

  @TempDir Path directory;
  private ZerobusStandIn standIn;
  private CountingProxy proxy;
  private String workspace;
  private String endpoint;
  private String ca;

  @BeforeEach
  void start() throws IOException {
    standIn = ZerobusStandIn.startTls(directory.resolve("tls")).table(TABLE, "id BIGINT");
    proxy = standIn.proxy();
    workspace = standIn.workspaceUrl().getAuthority();
    endpoint = standIn.endpoint().getAuthority();
    ca = "SSL_CERT_FILE=" + standIn.environment().get("SSL_CERT_FILE");
    Files.writeString(directory.resolve("headwater.yaml"), GatewayProcess.zerobus(standIn));
  }

  @AfterEach
  void stop() {
    proxy.close();
    standIn.close();
  }

  @Test
  void aRowGoesThroughAProxyWithALoginAndAPrivateCa() {
    proxy.requireLogin("site:pa55word");
    assertThat(write(ca, "https_proxy=http://site:pa55word@" + proxy.address()).ok())
        .contains("through the proxy " + proxy.address())
        .doesNotContain("pa55word");
    assertThat(standIn.rows(TABLE)).hasSize(1);
    assertThat(proxy.targetsReached()).contains(workspace, endpoint);
  }

  @Test
  void exemptHostsAreReachedDirectly() {
    write(ca, "https_proxy=http://" + proxy.address(), "no_proxy=.inside.example, 127.0.0.1").ok();
    assertThat(proxy.targetsReached()).isEmpty();
  }

  @Test
  void anUnknownCaIsNamedThroughTheProxy() {
    assertFails(write("https_proxy=http://" + proxy.address()), "TLS", "SSL_CERT_FILE");
  }

  @Test
  void aMissingLoginIsNamed() {
    proxy.requireLogin("site:pa55word");
    assertFails(
        write(ca, "https_proxy=http://" + proxy.address()), "INTERCEPTED", "407", "USER:PASSWORD");
  }

  @Test
  void aProxyThatForbidsTheEndpointIsNamed() {
    proxy.forbid(standIn.endpoint());
    assertFails(
        write(ca, "https_proxy=http://" + proxy.address()),
        "write the row: INTERCEPTED",
        "allow CONNECT");
  }

  @Test
  void withNoTableTheEndpointIsStillReachedThroughTheProxy() {
    check(List.of("--connect"), ca, "https_proxy=http://" + proxy.address()).ok();
    assertThat(proxy.targetsReached()).contains(workspace, endpoint);
  }

  @Test
  void theSdkNeedsTheProxysScheme() {
    assertFails(
        write(ca, "https_proxy=" + proxy.address()),
        "FAILED   The SDK can use only",
        "write the row: UNREACHABLE",
        "advice   The SDK can use only");
  }

  @Test
  void theSdkDoesNotDecodeALogin() {
    proxy.requireLogin("site:p@ss");
    assertFails(
        write(ca, "https_proxy=http://site:p%40ss@" + proxy.address()),
        "write the row: INTERCEPTED",
        "advice   The SDK sends the login");
  }

  @Test
  void theSdkSendsRowsPastAllProxy() {
    assertThat(write(ca, "all_proxy=http://" + proxy.address()).ok())
        .contains("does not read all_proxy for rows", endpoint + " is reached directly");
    assertThat(proxy.targetsReached()).containsOnly(workspace);
  }

  private void assertFails(Program.Result result, String... words) {
    assertThat(result.out()).contains(words);
    assertThat(result.status()).isOne();
    assertThat(standIn.rows(TABLE)).isEmpty();
  }

  private Program.Result write(String... variables) {
    return check(List.of("--write", TABLE, "{\"id\":1}"), variables);
  }

  private Program.Result check(List<String> options, String... variables) {
    List<String> command = new ArrayList<>(List.of("env"));
    System.getenv().keySet().stream()
        .filter(name -> name.matches("(?i).*_proxy|SSL_CERT_.*"))
        .forEach(name -> command.addAll(List.of("-u", name)));
    command.addAll(List.of(variables));
    command.addAll(List.of(Program.LAUNCHER.toString(), "check", "--config", "headwater.yaml"));
    command.addAll(options);
    return new Program(directory, GatewayProcess.SHORT_LIVED, "", command).finish();
  }
}
