package io.headwater.system.rig;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Delays, holds, fails or skips every sync of a process, through slow_disk.c. */
public final class SlowDisk {
  private final Path directory;
  private final Path library;

  public SlowDisk(Path scratch) throws IOException {
    Needs.that(System.getProperty("os.name").equals("Linux"), "needs Linux, for LD_PRELOAD");
    directory = Files.createTempDirectory(scratch, "slow-disk-");
    library = directory.resolve("slow_disk.so");
    Path source = Program.CHECKOUT.resolve("system-tests/src/test/c/slow_disk.c");
    Program.run(
            directory,
            "",
            "gcc",
            "-shared",
            "-fPIC",
            "-O2",
            "-Wall",
            "-Werror",
            "-o",
            library.toString(),
            source.toString())
        .ok();
  }

  /** The environment of a process whose syncs each take this much longer. */
  public Map<String, String> environment(Duration delay) {
    return Map.of(
        "LD_PRELOAD", library.toString(),
        "SLOW_DISK_DIR", directory.toString(),
        "SLOW_DISK_MICROS", Long.toString(delay.toNanos() / 1000));
  }

  public void hold() throws IOException {
    Files.deleteIfExists(directory.resolve("held"));
    Files.createFile(directory.resolve("hold"));
  }

  public void awaitHeld() {
    Await.until("a sync is held", this::isHeld);
  }

  public boolean isHeld() {
    return Files.exists(directory.resolve("held"));
  }

  /** Fails the held sync and all later ones. */
  public void fail() throws IOException {
    Files.createFile(directory.resolve("fail"));
    Files.deleteIfExists(directory.resolve("hold"));
  }

  /** Takes the syncs out: they report success and do nothing. */
  public void skip() throws IOException {
    Files.createFile(directory.resolve("skip"));
  }

  public void release() throws IOException {
    for (String flag : List.of("fail", "skip", "hold")) {
      Files.deleteIfExists(directory.resolve(flag));
    }
  }
}
