package io.headwater.app.access;

import static io.headwater.core.model.Receipt.ClockState.SYNCED;
import static io.headwater.core.model.Receipt.ClockState.UNSYNCED;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.headwater.app.config.ConfigLoader;
import io.headwater.app.config.GatewayLocation;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.Clients;
import io.headwater.core.auth.OldCredential;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.config.ConfigException;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.testing.TestClients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An overlap of 48 hours, through restarts, wrong clocks and a disk that fails. */
class OverlapTimerTest {
  private final SimulatedClock clock = new SimulatedClock();
  @TempDir Path directory;
  private ClientsFile file;
  private Clients clients;
  private OverlapTimer timer;

  @BeforeEach
  void findTheFile() throws ConfigException {
    file = new ClientsFile(new GatewayLocation(directory, ConfigLoader.builtIn().admin()));
  }

  @Test
  void stepsOfTheWallClockAndRestartsChangeNothing() throws IOException {
    rotate();
    clock.step(ofDays(400));
    assertThat(hoursLeftAfter(ofHours(1))).isEqualTo(47);
    clock.step(ofDays(-4000));
    clock.advance(ofHours(7));
    start();
    assertThat(hoursLeftAfter(ofHours(1))).isEqualTo(39);
  }

  @Test
  void theTimeThatTheMachineWasOffCountsOnceItsClockIsSet() throws IOException {
    rotate();
    clock.passWhileOff(ofHours(20));
    clock.show(ofDays(900), UNSYNCED);
    reboot();
    assertThat(hoursLeftAfter(ofHours(1))).isEqualTo(47);
    clock.show(Duration.ZERO, SYNCED);
    assertThat(hoursLeftAfter(ofHours(1))).isEqualTo(26);
    clock.step(ofDays(400));
    assertThat(hoursLeftAfter(ofHours(1))).isEqualTo(25);
  }

  @Test
  void aRotationBeforeTheClockWasSetIsNotCutShort() throws IOException {
    clock.show(ofDays(-20_000), UNSYNCED);
    rotate();
    clock.show(Duration.ZERO, SYNCED);
    reboot();
    assertThat(hoursLeftAfter(ofHours(1))).isEqualTo(47);
  }

  @Test
  void withNoClockAndDailyPowerCutsItStillEndsAndStaysEnded() throws IOException {
    clock.show(ofDays(-20_000), UNSYNCED);
    rotate();
    assertThat(hoursLeftAfter(ofHours(24))).isEqualTo(24);
    reboot();
    assertThat(hoursLeftAfter(ofHours(23))).isEqualTo(1);
    reboot();
    assertThat(hoursLeftAfter(ofHours(1))).isEqualTo(-1);
    reboot();
    assertThat(hoursLeftAfter(Duration.ZERO)).isEqualTo(-1);
    assertThat(directory.resolve("clients.json")).content().doesNotContain("old");
  }

  @Test
  void aCopyOnAMachineThatHasLongBeenUpKeepsItsOverlap() throws IOException {
    clock.show(Duration.ZERO, UNSYNCED);
    rotate();
    clock.reboot();
    clock.advance(ofDays(100));
    start();
    assertThat(hoursLeftAfter(ofHours(1))).isEqualTo(47);
  }

  @Test
  void theFileIsWrittenOnlyOnceAnHour() throws IOException {
    rotate();
    String stored = Files.readString(directory.resolve("clients.json"));
    hoursLeftAfter(Duration.ofMinutes(59));
    assertThat(directory.resolve("clients.json")).hasContent(stored);
  }

  @Test
  void itEndsOnTimeThoughTheFileCannotBeWritten() throws IOException {
    clock.show(Duration.ZERO, UNSYNCED);
    rotate();
    Files.createDirectories(directory.resolve("clients.json.new/in-the-way"));
    clock.reboot();
    start();
    assertThatIOException().isThrownBy(timer::runOnce);
    assertThat(hoursLeftAfter(Duration.ofSeconds(2))).isEqualTo(47);

    clock.advance(ofHours(48));
    assertThatIOException().isThrownBy(timer::runOnce);
    assertThat(hoursLeftAfter(Duration.ZERO)).isEqualTo(-1);
  }

  @Test
  void aReleasedFileOpensAndKeepsItsForm() throws IOException {
    String released =
        """
        [ {
          "name" : "pump",
          "secretHash" : "sha256:K7gNU3sdo-OL0wNhqoVWhr3g6s1xYv72ol_pe_Unols",
          "tables" : [ "main.iot.*" ],
          "topics" : [ ],
          "subscriptions" : [ "cmd/#" ]
        } ]
        """;
    Files.writeString(directory.resolve("clients.json"), released);
    assertThat(file.read().get("pump").hasSecret("secret")).isTrue();

    file.edit(listed -> listed.put("valve", TestClients.client("valve", "*")));
    file.edit(listed -> listed.remove("valve"));
    assertThat(directory.resolve("clients.json")).hasContent(released);
  }

  private void rotate() throws IOException {
    Client pump =
        TestClients.client("pump", "*")
            .rotated(OldCredential.Kind.SECRET, SecretHash.ofNoSecret(), ofHours(48), clock.now());
    file.edit(listed -> listed.put("pump", pump));
    start();
  }

  private void reboot() throws IOException {
    clock.reboot();
    start();
  }

  private void start() throws IOException {
    clients = new Clients(clock);
    timer = new OverlapTimer(clients, file, clock);
    clients.replaceAll(file.read().values());
  }

  /** Runs as the gateway does, and returns -1 if the old secret has ended. */
  private long hoursLeftAfter(Duration time) throws IOException {
    clock.advance(time);
    timer.runOnce();
    clients.replaceAll(file.read().values());
    return clients.rotations().stream().mapToLong(one -> one.secondsLeft() / 3600).max().orElse(-1);
  }
}
