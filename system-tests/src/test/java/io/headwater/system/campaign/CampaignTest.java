package io.headwater.system.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A short campaign, unless {@code -Dcuts}, {@code -Dfaults} and {@code -Dseed} say otherwise. */
class CampaignTest {
  private static final long SEED = Long.getLong("seed", 1);

  @TempDir Path directory;
  private final Load load = new Load();

  @Test
  @Timeout(value = 7, unit = TimeUnit.DAYS)
  void nothingAcknowledgedIsLost() throws Exception {
    JsonNode status =
        run(
            new Campaign.Plan(
                Integer.getInteger("cuts", 5), Integer.getInteger("faults", 13), SEED, true));

    assertThat(load.total().lost()).as("lost").isZero();
    assertThat(status.required("dead_letters").asLong()).as("dead letters").isZero();
    assertThat(status.required("discarded").asLong()).as("discarded").isZero();
    assertThat(status.required("accepted").asLong())
        .as("the gateway's count against the destination's")
        .isEqualTo(load.total().delivered());
  }

  @Test
  void withTheSyncsTakenOutItReportsLosses() throws Exception {
    run(new Campaign.Plan(1, 0, SEED, false));

    assertThat(load.total().lost()).isPositive();
  }

  /** Returns the last status. */
  private JsonNode run(Campaign.Plan plan) throws Exception {
    try (Cloud cloud = new ZerobusCloud(load::arrived);
        Site site = new Site(directory, cloud, load)) {
      new Campaign(plan, site, cloud, load).run(System.out);
      return site.gateway.status();
    }
  }
}
