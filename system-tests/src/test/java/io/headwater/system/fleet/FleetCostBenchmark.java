package io.headwater.system.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.fleet.FleetDownloader;
import io.headwater.app.fleet.FleetFile;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Certificates;
import io.headwater.core.testing.CountingProxy;
import io.headwater.core.testing.FreePorts;
import io.headwater.core.testing.Program;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.Nginx;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bytes of a pull that finds the file unchanged, each on a new connection, and of a month. */
class FleetCostBenchmark {
  private static final int PULLS = 4;
  private static final String FILE = "routes: []\n" + "# filler\n".repeat(2000);

  /** The jitter makes the mean wait 95% of the period. */
  private static final double HOURLY_PULLS_A_MONTH = 30 * 24 / 0.95;

  @TempDir Path directory;

  private final AtomicLong metered = new AtomicLong();
  private Certificates certificates;
  private Certificates.Pair chain;

  @BeforeEach
  void issue() throws Exception {
    certificates = new Certificates(directory);
    chain = certificates.issueChain("cloud");
  }

  @ParameterizedTest
  @CsvSource({
    "'nginx, full handshake', ssl_session_tickets off;",
    "'nginx, full handshake, no ETag', ssl_session_tickets off; etag off;",
    "'nginx, TLS resumed', ssl_session_tickets on;"
  })
  void fromAUrl(String name, String directives) throws Exception {
    URI url = URI.create("https://127.0.0.1:" + FreePorts.next() + "/pumps.yaml");
    Path file = Files.writeString(directory.resolve("pumps.yaml"), FILE);
    Files.setLastModifiedTime(file, FileTime.fromMillis(1_700_000_000_000L));
    String server =
        ("listen %s ssl; root %s; ssl_certificate %s; ssl_certificate_key %s; keepalive_timeout 0;"
                + " ssl_protocols TLSv1.3; ssl_session_cache off; %s")
            .formatted(url.getAuthority(), directory, chain.cert(), chain.key(), directives);
    try (Program nginx = Nginx.serve(directory, server);
        CountingProxy proxy = new CountingProxy(url)) {
      String config = GatewayProcess.LOCAL + "fleet_config: {url: '" + url + "'}";
      FleetDownloader downloader = downloader(config, proxy);
      measure(name, proxy, () -> downloader);
      assertThat(nginx.output()).isEmpty();
    }
  }

  @Test
  void fromAVolumeWithANewTokenEachTime() throws Exception {
    String path = "/Volumes/main/iot/config/pumps.yaml";
    try (ZerobusStandIn standIn = ZerobusStandIn.startTls(certificates, chain);
        CountingProxy proxy = standIn.proxy()) {
      standIn.upload(path, FILE);
      String config = GatewayProcess.zerobus(standIn) + "fleet_config: {volume: " + path + "}";
      measure("volume, full handshake, new token", proxy, () -> downloader(config, proxy));
    }
  }

  private FleetDownloader downloader(String config, CountingProxy proxy) throws Exception {
    Map<String, String> trust = Map.of("SSL_CERT_FILE", certificates.ca().toString());
    return Downloaders.of(
        directory, config, metered::addAndGet, List.of(trust, proxy.environment()));
  }

  private void measure(String name, CountingProxy proxy, Callable<FleetDownloader> downloader)
      throws Exception {
    FleetFile file = downloader.call().download(null);
    long before = bytesOnceClosed(proxy);
    metered.set(0);
    for (int pull = 0; pull < PULLS; pull++) {
      assertThat(downloader.call().download(file)).isSameAs(file);
    }
    long each = (bytesOnceClosed(proxy) - before) / PULLS;
    double hourly = each * HOURLY_PULLS_A_MONTH / Sizes.MB;
    System.out.printf(
        "%s: %d bytes a pull (the meter says %d); MB a month: %.1f every 15m, %.1f every 1h%n",
        name, each, metered.get() / PULLS, 4 * hourly, hourly);
  }

  private static long bytesOnceClosed(CountingProxy proxy) {
    Await.until(
        "the connections have closed",
        () -> proxy.connections().stream().noneMatch(CountingProxy.Connection::isOpen));
    return proxy.bytes();
  }
}
