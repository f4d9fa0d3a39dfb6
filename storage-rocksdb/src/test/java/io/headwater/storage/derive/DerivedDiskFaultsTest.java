package io.headwater.storage.derive;

import static io.headwater.storage.derive.DerivingSite.DERIVED;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.DiskFiller;
import io.headwater.core.testing.LoopDisk;
import io.headwater.core.testing.Program;
import io.headwater.core.testing.TestQueue;
import io.headwater.core.text.Sizes;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.ledger.DestinationSlots;
import io.headwater.storage.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Derived tables on a disk that is full or damaged. */
class DerivedDiskFaultsTest {
  @TempDir Path directory;

  @Test
  @Tag("slow")
  void onAFullDiskNoWindowIsLostOrDoubledAndItRecoversByItself() throws Exception {
    try (LoopDisk disk = new LoopDisk(directory, directory.resolve("data"), 48L * Sizes.MB);
        DerivingSite site = new DerivingSite(disk.path().resolve("queue"))) {
      site.start("destinations: []", "by: [device], every: 1m");
      site.send(fleet(5000));
      DiskFiller filler = new DiskFiller(disk.path());
      site.store.close();
      Program.run(directory, "", "find", disk.path().toString(), "-name", "ballast*", "-delete")
          .ok();
      filler.takeBytes();
      site.cutPower();
      site.run(100);
      assertThat(site.monitor().hold().failure().detail()).contains("disk is full");

      filler.release();
      Await.until(
          "every window has its row",
          () -> {
            site.run(30);
            return site.counts().queued() == 0 && site.monitor().series() == 0;
          });
      assertThat(site.column("device")).hasSize(5000).doesNotHaveDuplicates();
      assertThat(site.monitor().hold()).isNull();
    }
  }

  @Test
  void aSalvageKeepsTheCursorAndTheOpenWindows() throws Exception {
    try (DerivingSite site = new DerivingSite(directory)) {
      site.start("destinations: []", "by: [device], every: 1m");
      site.store.append(new TableName("main.iot.other"), TestQueue.envelope("d"), "{}");
      site.send(fleet(10));
      site.run(6);
      site.send(fleet(10));
      site.store.close();
      try (Stream<Path> files = Files.list(directory.resolve("db"))) {
        for (Path file : files.filter(one -> one.toString().contains("MANIFEST")).toList()) {
          Files.delete(file);
        }
      }
      site.cutPower();
      assertThat(site.store.queue().incidents()).hasSize(1);
      site.run(80);
      assertThat(site.column("count")).hasSize(10).containsOnly("2");
      assertThat(site.store.counts(DERIVED)).isEqualTo(new RecordCounts(20, 20, 0, 0, 0));
    }
  }

  @Test
  void lostSlotsAreGuessedFromTheLedgersOfTheSources() throws IOException {
    TableName source = new TableName("a.b.source");
    List<DestinationRef> configured =
        List.of(
            new DestinationRef("main", false),
            DestinationRef.derived(new TableName("a.b.idle"), new TableName("a.b.empty")),
            DestinationRef.derived(new TableName("a.b.first"), source),
            DestinationRef.derived(new TableName("a.b.second"), source));
    DestinationSlots stored = DestinationSlots.NONE.matchedTo(configured, List.of());
    List<Ledger> ledgers = List.of(new Ledger(source).draft(stored.of(source)));

    DestinationSlots guessed = DestinationSlots.NONE.orGuess(configured, ledgers);
    assertThat(List.of("main", "a.b.first", "a.b.second"))
        .allMatch(name -> guessed.slotOf(name) == stored.slotOf(name));
  }

  private static String fleet(int devices) {
    return IntStream.range(0, devices)
        .mapToObj("{'device':%d,'v':1}\n"::formatted)
        .collect(Collectors.joining());
  }
}
