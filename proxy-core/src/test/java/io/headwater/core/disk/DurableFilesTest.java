package io.headwater.core.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DurableFilesTest {
  @TempDir Path directory;

  @Test
  void replacesAFileOverTheDraftThatACrashLeft() throws IOException {
    Path file = Files.writeString(directory.resolve("state"), "old");
    Path draft = Files.writeString(directory.resolve("state.new"), "a longer, unfinished draft");

    DurableFiles.replace(file, "new".getBytes(UTF_8));

    assertThat(file).hasContent("new");
    assertThat(draft).doesNotExist();
  }

  @Test
  void createsADraftWithItsPermissionsAndLeavesTheFile() throws IOException {
    Path file = Files.writeString(directory.resolve("key"), "old");
    Files.writeString(directory.resolve("key.new"), "readable by others");

    Path draft =
        DurableFiles.writeDraft(
            file,
            "new".getBytes(UTF_8),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(draft)))
        .isEqualTo("rw-------");
    assertThat(file).hasContent("old");
  }
}
