package io.headwater.system.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.LoopDisk;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The campaign proves something only if its power cuts are real. */
class LoopDiskTest {
  @Test
  void aCutKeepsSyncedBytesAndLosesTheRest(@TempDir Path scratch) throws IOException {
    Path mountPoint = scratch.resolve("disk");
    try (LoopDisk disk = new LoopDisk(scratch, mountPoint, 16 * Sizes.MB)) {
      Path file = disk.path().resolve("file");
      Files.writeString(file, "synced", StandardOpenOption.CREATE, StandardOpenOption.SYNC);
      Files.writeString(file, " and not synced", StandardOpenOption.APPEND);

      disk.cut();

      assertThat(file).hasContent("synced");
    }
    assertThat(mountPoint).isEmptyDirectory();
  }
}
