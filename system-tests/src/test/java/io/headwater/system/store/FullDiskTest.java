package io.headwater.system.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.DiskFiller;
import io.headwater.core.testing.LoopDisk;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real file system that runs out of space. */
class FullDiskTest {
  private static final String TABLE = "main.iot.readings";

  @TempDir Path directory;
  private final Random random = new Random(3);
  private final List<String> acknowledged = new ArrayList<>();

  @Test
  void aDiskThatAnotherProgramFillsStillDrainsTrimsAndResumes() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "note STRING");
        LoopDisk disk = new LoopDisk(directory, directory.resolve("data"), 48L * Sizes.MB);
        GatewayProcess gateway =
            new GatewayProcess(directory, GatewayProcess.zerobus(standIn, "max_backoff: 500ms"))) {
      standIn.down();
      gateway.start();
      for (int request = 0; request < 40; request++) {
        assertThat(send(gateway).statusCode()).isEqualTo(200);
      }
      new DiskFiller(disk.path()).takeBytes();
      Await.until("senders are refused", () -> send(gateway).statusCode() == 503);
      assertThat(send(gateway).headers().firstValue("Retry-After")).isPresent();

      standIn.up();
      gateway.awaitDrained();
      Await.until("the queue gives back its space", () -> gateway.queueBytes() < Sizes.MB);
      Await.until("senders are taken again", () -> send(gateway).statusCode() == 200);
      gateway.awaitDrained();
      assertThat(standIn.rows(TABLE))
          .extracting(ZerobusStandIn.StoredRow::json)
          .containsSubsequence(acknowledged);
      assertThat(gateway.count("discarded")).isZero();
    }
  }

  @Test
  void theGatewayStopsShortOfFillingASmallDiskAndDropNewCountsTheRest() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start();
        LoopDisk disk = new LoopDisk(directory, directory.resolve("data"), 24L * Sizes.MB);
        GatewayProcess gateway =
            new GatewayProcess(
                directory, GatewayProcess.zerobus(standIn) + "queue: {when_full: drop_new}\n")) {
      standIn.down();
      gateway.start();
      for (int request = 0; request < 150; request++) {
        assertThat(send(gateway).statusCode()).isEqualTo(200);
      }
      assertThat(gateway.count("accepted")).isEqualTo(acknowledged.size());
      assertThat(gateway.count("queued")).isPositive();
      assertThat(gateway.status().at("/tables/0/discarded_by_reason/queue_full").asLong())
          .isPositive();
      assertThat(Files.getFileStore(disk.path()).getUsableSpace()).isPositive();
    }
  }

  private HttpResponse<String> send(GatewayProcess gateway) {
    List<String> records = new ArrayList<>();
    for (int n = 0; n < 20; n++) {
      byte[] noise = new byte[9000];
      random.nextBytes(noise);
      records.add("{\"note\":\"" + Base64.getEncoder().encodeToString(noise) + "\"}");
    }
    HttpResponse<String> response = gateway.post(TABLE, String.join("\n", records)).join();
    if (response.statusCode() == 200) {
      acknowledged.addAll(records);
    }
    return response;
  }
}
