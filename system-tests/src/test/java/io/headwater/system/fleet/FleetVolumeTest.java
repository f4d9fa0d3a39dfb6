package io.headwater.system.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.headwater.app.api.AdminApi;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.fleet.FleetDownloader;
import io.headwater.app.fleet.FleetFile;
import io.headwater.app.run.Gateway;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.CountingProxy;
import io.headwater.core.uplink.UplinkAccount;
import io.headwater.core.uplink.UplinkMeter;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.TokenAnswer;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fleet file in a volume of the stand-in's workspace. */
class FleetVolumeTest {
  private static final String PATH = "/Volumes/main/iot/config/north pumps.yaml";
  private static final String FLEET = "fleet_config: {volume: " + PATH + "}\n";

  @TempDir Path directory;

  @Test
  void itComesThroughTheProxyAndAnUnchangedOneCostsAHeadRequest() throws Exception {
    try (ZerobusStandIn standIn = ZerobusStandIn.startTls(directory);
        CountingProxy proxy = standIn.proxy()) {
      AtomicLong metered = new AtomicLong();
      String config = GatewayProcess.zerobus(standIn) + FLEET;
      FleetDownloader downloader =
          Downloaders.of(
              directory,
              config,
              metered::addAndGet,
              List.of(standIn.environment(), proxy.environment()));
      standIn.upload(PATH, "routes: [a]");

      FleetFile first = downloader.download(null);
      assertThat(downloader.download(first)).isSameAs(first);
      standIn.expireTokens();
      assertThat(downloader.download(first)).isSameAs(first);
      standIn.upload(PATH, "routes: [b]");

      assertThat(downloader.download(first).content()).asString(UTF_8).isEqualTo("routes: [b]");
      assertThat(standIn.fileRequests()).containsExactly("GET", "HEAD", "HEAD", "HEAD", "GET");
      assertThat(standIn.counts().tokensMinted()).isEqualTo(2);
      assertThat(proxy.targetsReached()).containsOnly(standIn.workspaceUrl().getAuthority());
      assertThat(metered.get()).isCloseTo(proxy.bytes(), withinPercentage(10));
      FleetDownloader distrusting =
          Downloaders.of(directory, config, UplinkMeter.NONE, List.of(proxy.environment()));
      assertThatThrownBy(() -> distrusting.download(null)).hasMessageContaining("certificate");
    }
  }

  @Test
  void aMissingFileGivesTheGrantsAndAWrongSecretItsAdvice() throws Exception {
    try (ZerobusStandIn standIn = ZerobusStandIn.start()) {
      FleetDownloader downloader =
          Downloaders.of(
              directory, GatewayProcess.zerobus(standIn) + FLEET, UplinkMeter.NONE, List.of());
      standIn.answerTokens(TokenAnswer.WRONG_CREDENTIALS);
      assertThat(failure(downloader).advice()).contains("client_id and client_secret");
      standIn.heal();

      assertThat(failure(downloader).advice())
          .contains("READ VOLUME ON VOLUME `main`.`iot`.`config` TO `" + ZerobusStandIn.CLIENT_ID);
    }
  }

  @Test
  void theDestinationsMeterCountsAPullAndASpentBudgetDoesNotHoldIt() throws Exception {
    try (ZerobusStandIn standIn = ZerobusStandIn.start()) {
      standIn.upload(PATH, "routes: []");
      String config =
          "admin: {address: '127.0.0.1:0'}\nlisteners: [{protocol: http, address: '127.0.0.1:0'}]\n"
              + GatewayProcess.zerobus(standIn, "monthly_budget: 1MB")
              + FLEET;
      Path file = Files.writeString(directory.resolve("headwater.yaml"), config);
      try (Gateway gateway = Gateway.start(ConfigLoader.load(file, Map.of()), AdminApi::routes)) {
        Await.until("the first pull", () -> gateway.status().fleetConfig().lastSuccess() != null);
        UplinkAccount account = gateway.destinations().get(0).uplink();
        account.add(5_000_000);
        assertThat(account.availableBytes()).isZero();
        String next = "routes: [{match: a, ignore: true}]";
        standIn.upload(PATH, next);

        assertThat(gateway.reload()).contains(new FleetFile(next.getBytes(UTF_8)).id() + " is in");

        assertThat(gateway.status().destinations().get(0).uplinkBytes() - 5_000_000)
            .isEqualTo(gateway.status().fleetConfig().uplinkBytes())
            .isGreaterThan(2000);
      }
    }
  }

  private static DeliveryFailure failure(FleetDownloader downloader) {
    return catchThrowableOfType(DeliveryFailure.class, () -> downloader.download(null));
  }
}
