package io.headwater.core.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReserveFileTest {
  @Test
  void holdsBlocksAndInodesUntilItIsReleased(@TempDir Path directory) throws IOException {
    Path empty = directory.resolve("inode");
    ReserveFile reserve = new ReserveFile(directory.resolve("blocks"), List.of(empty));

    reserve.growTo(300_000);
    assertThat(reserve.bytes()).isEqualTo(300_000);
    reserve.shrinkTo(1000);
    assertThat(reserve.holds(1000)).isTrue();
    assertThat(reserve.holds(1001)).isFalse();

    Files.delete(empty);
    assertThat(reserve.holds(1000)).isFalse();
    reserve.growTo(1000);
    assertThat(reserve.release()).isTrue();
    assertThat(directory).isEmptyDirectory();
    assertThat(reserve.release()).isFalse();
  }
}
