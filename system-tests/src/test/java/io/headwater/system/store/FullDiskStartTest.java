package io.headwater.system.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.DiskFiller;
import io.headwater.core.testing.LoopDisk;
import io.headwater.core.testing.Program;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.MosquittoPub;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts and commands on a disk with no free byte or inode, which holds temp and home too. */
class FullDiskStartTest {
  private static final String TABLE = "main.iot.readings";

  @TempDir Path directory;

  private Map<String, String> environment;

  @Test
  void theGatewayStartsAgainAndAgainWithANewTokenAndItsCommandsWork() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "n BIGINT");
        LoopDisk disk = new LoopDisk(directory, directory.resolve("data"), 16L * Sizes.MB);
        GatewayProcess gateway = new GatewayProcess(directory, GatewayProcess.zerobus(standIn))) {
      Path home = Files.createDirectory(disk.path().resolve("home"));
      environment =
          Map.of(
              "TMPDIR", home.toString(),
              "HOME", home.toString(),
              "HEADWATER_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Duser.home=" + home);
      standIn.down();
      gateway.with(environment).start();
      gateway.post(TABLE, "{\"n\":1}").join();
      gateway.post("main.iot.mistyped", "{\"n\":2}").join();
      MosquittoPub.run(directory, gateway, "", "-q", "1", "-t", "unrouted", "-m", "{}");
      gateway.close();
      Path tokenFile = disk.path().resolve("admin.token");
      String oldToken = Files.readString(tokenFile).strip();
      Path tokenKey = disk.path().resolve("token.key");
      Files.delete(tokenKey);
      // The new destination's directory cannot be made.
      gateway.configure(
          GatewayProcess.zerobus(standIn, "max_backoff: 200ms")
              + "  local: {type: local}\n"
              + "default_destinations: [main]\n");
      DiskFiller filler = new DiskFiller(disk.path());
      filler.fill();

      assertThat(cli("dead-letters", "list")).contains("unrouted");
      gateway.start();
      assertThat(reloadStatus(gateway, oldToken)).isEqualTo(401);
      assertThat(cli("status")).contains("is ready");
      cli("queue", "clear", "--table", "main.iot.mistyped", "--yes");
      gateway.close();
      standIn.up();
      gateway.start();

      Await.until("the record arrives", () -> standIn.rows(TABLE).size() == 1);
      cli("dead-letters", "purge", "--all", "--yes");
      assertThat(gateway.count("discarded")).isEqualTo(2);
      filler.release();
      Await.until("the key is written at last", () -> Files.exists(tokenKey));
    }
  }

  private String cli(String... arguments) {
    List<String> command = new ArrayList<>(List.of(Program.LAUNCHER.toString()));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--config", "headwater.yaml"));
    return new Program(directory, environment, "", command).finish().ok();
  }

  private static int reloadStatus(GatewayProcess gateway, String token) {
    return GatewayProcess.send(
            HttpRequest.newBuilder(gateway.adminUrl("/api/reload"))
                .header("Authorization", "Bearer " + token)
                .POST(HttpRequest.BodyPublishers.noBody()))
        .join()
        .statusCode();
  }
}
