package io.headwater.system.meter;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.testing.Certificates;
import io.headwater.core.testing.CountingProxy;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The packaged gateway, with a counting proxy between it and a stand-in for Zerobus. */
final class CountedSite implements AutoCloseable {
  static final String TABLE = "main.iot.readings";

  /** A table whose schema the gateway first asks for when schemas are hidden. */
  static final String HIDDEN_TABLE = "main.iot.hidden";

  static final String ALARMS = "main.iot.alarms";
  private static final String COLUMNS = "n BIGINT, note STRING";

  /** The servers that the meter must suit. A token is a JWT unless it is said to be opaque. */
  enum Server {
    PLAIN_HTTP,
    LONG_CHAIN,
    LONG_CHAIN_METERED_LINK,
    SHORT_CHAIN_SHORT_OPAQUE_TOKEN,
    SHORT_CHAIN_LONG_OPAQUE_TOKEN
  }

  /** Bytes by the gateway's meter and by the proxy's count. */
  record Reading(long metered, long counted) {
    double error() {
      return (double) (metered - counted) / counted;
    }
  }

  final ZerobusStandIn standIn;
  final CountingProxy proxy;
  final GatewayProcess gateway;
  private final URI workspaceUrl;
  private final URI endpoint;
  private final String link;

  CountedSite(Path directory, Server server) throws IOException {
    Path certificates = Files.createDirectories(directory.resolve("certificates"));
    standIn =
        switch (server) {
          case PLAIN_HTTP -> ZerobusStandIn.start();
          case LONG_CHAIN, LONG_CHAIN_METERED_LINK -> ZerobusStandIn.startTls(certificates);
          case SHORT_CHAIN_SHORT_OPAQUE_TOKEN -> withShortChain(certificates, 40);
          case SHORT_CHAIN_LONG_OPAQUE_TOKEN -> withShortChain(certificates, 3000);
        };
    standIn.table(TABLE, COLUMNS).table(HIDDEN_TABLE, COLUMNS).table(ALARMS, COLUMNS);
    proxy = standIn.proxy();
    link = server == Server.LONG_CHAIN_METERED_LINK ? "metered" : "fast";
    boolean isPlain = server == Server.PLAIN_HTTP;
    workspaceUrl = isPlain ? proxy.relay(standIn.workspaceUrl()) : standIn.workspaceUrl();
    endpoint = isPlain ? proxy.relay(standIn.endpoint()) : standIn.endpoint();
    gateway =
        new GatewayProcess(directory, "")
            .with(GatewayProcess.SHORT_LIVED)
            .with(standIn.environment());
    if (!isPlain) {
      gateway.with(proxy.environment());
    }
  }

  /** Writes the config, with more of the destination's keys. */
  void configure(String... keys) throws IOException {
    gateway.configure(
        GatewayProcess.zerobus(standIn, keys)
                .replace(standIn.workspaceUrl() + "\n", workspaceUrl + "\n")
                .replace(standIn.endpoint() + "\n", endpoint + "\n")
            + "    link: "
            + link
            + "\n"
            + "routes: [{match: alarms, table: "
            + ALARMS
            + ", priority: high}]\n");
  }

  /** Adds top-level keys to the config. */
  void addSettings(String yaml) throws IOException {
    Files.writeString(gateway.configFile(), yaml, StandardOpenOption.APPEND);
  }

  /** What the two counts gain during the traffic. */
  Reading measure(Runnable traffic) {
    long metered = meteredBytes();
    long counted = proxy.bytes();
    traffic.run();
    return new Reading(meteredBytes() - metered, proxy.bytes() - counted);
  }

  JsonNode destination() {
    return gateway.status("destinations", "main");
  }

  long meteredBytes() {
    return destination().required("uplink_bytes").asLong();
  }

  void post(String source, String body) {
    assertThat(gateway.post(source, body).join().statusCode()).isEqualTo(200);
  }

  /** Rows of about 200 bytes. */
  void postRows(int count) {
    post(
        TABLE,
        IntStream.range(0, count)
            .mapToObj(n -> "{\"n\":" + n + ",\"note\":\"" + "x".repeat(180) + "\"}")
            .collect(Collectors.joining("\n")));
  }

  @Override
  public void close() {
    gateway.close();
    proxy.close();
    standIn.close();
  }

  private static ZerobusStandIn withShortChain(Path directory, int tokenLength) throws IOException {
    Certificates certificates = new Certificates(directory);
    ZerobusStandIn standIn = ZerobusStandIn.startTls(certificates, certificates.issue("cloud"));
    standIn.opaqueTokens(tokenLength);
    return standIn;
  }
}
