package io.headwater.storage.salvage;

import static io.headwater.storage.DamageRig.OTHER;
import static io.headwater.storage.DamageRig.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.text.Sizes;
import io.headwater.storage.DamageRig;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Ddamage.seeds=1000} runs a longer campaign. */
@Tag("slow")
class RandomDamageTest {
  private static final RecordCounts WRITTEN = new RecordCounts(404, 50, 350, 4, 0);

  @TempDir static Path originals;

  @BeforeAll
  static void fill() throws IOException {
    for (QueueSettings.Compression compression : QueueSettings.Compression.values()) {
      try (DamageRig rig = rig(originals.resolve(compression.name()), compression)) {
        for (int round = 0; round < 4; round++) {
          rig.start().append(TABLE, 16, 5);
          rig.write(new Change.AddDeadLetter(DamageRig.letter("letter " + round)));
          rig.append(OTHER, 10, 2);
          rig.deliver(50);
        }
      }
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("damage.seeds", 30));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyRecordIsReadBackOrCountedLost(int seed, @TempDir Path directory) throws IOException {
    QueueSettings.Compression compression = QueueSettings.Compression.values()[seed % 3];
    Path root = directory.resolve("queue");
    DamageRig.copy(originals.resolve(compression.name()), root);
    try (DamageRig rig = rig(root, compression)) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      List<String> done = new ArrayList<>();
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        done.add(damage(rig, random));
      }
      rig.start().readThroughDamage();

      String story = done + " " + rig.incidents();
      RecordCounts counts = rig.fixture().counts();
      assertThat(counts.accepted())
          .as(story)
          .isEqualTo(
              counts.delivered() + counts.queued() + counts.deadLetters() + counts.discarded());
      assertThat(rig.waiting(TABLE).size() + rig.waiting(OTHER).size())
          .as(story)
          .isEqualTo(counts.queued());
      assertThat(rig.fixture().deadLetters()).as(story).hasSize((int) counts.deadLetters());
      assertThat(rig.incidents().stream().mapToLong(Incident::lost).sum())
          .as(story)
          .isEqualTo(counts.discarded());
      // With the last commit's marker gone too, nothing tells a log that was cut from a power cut.
      boolean untraceable = done.toString().matches("(?=.*WITNESS).*damage 1 to \\d+\\.log.*");
      if (!untraceable && rig.incidents().stream().noneMatch(Incident::moreMayBeMissing)) {
        assertThat(counts.accepted()).as(story).isEqualTo(WRITTEN.accepted());
        assertThat(counts.delivered()).as(story).isEqualTo(WRITTEN.delivered());
      }
      rig.append(TABLE, 1, 1);
      assertThat(rig.waiting(TABLE)).as(story).endsWith(rig.progress(TABLE).lastSequence());
    }
  }

  private static DamageRig rig(Path root, QueueSettings.Compression compression) {
    return new DamageRig(root, QueueFixture.settings(Sizes.GB, compression, 8));
  }

  private static String damage(DamageRig rig, Random random) throws IOException {
    List<Path> files = new ArrayList<>(rig.files(random.nextInt(4) == 0 ? ".*\\.log" : "[^LO].*"));
    files.add(rig.root.resolve("store.properties"));
    Path file = files.get(random.nextInt(files.size()));
    if (Files.notExists(file) || Files.size(file) == 0) {
      return "nothing";
    }
    long at = random.nextLong(Files.size(file));
    int how = random.nextInt(8);
    byte[] bytes = new byte[1 + random.nextInt(4096)];
    switch (how) {
      case 0 -> Files.delete(file);
      case 1 -> DamageRig.truncate(file, at);
      case 2 -> DamageRig.overwrite(file, at, bytes);
      case 3 -> {
        random.nextBytes(bytes);
        DamageRig.overwrite(file, at, bytes);
      }
      default -> DamageRig.flip(file, at, 1 << random.nextInt(8));
    }
    return "damage " + how + " to " + file.getFileName() + " at " + at;
  }
}
