package io.headwater.core.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Another program on a small disk, which takes all that is free each time it is asked to. */
public final class DiskFiller {
  private final Path directory;
  private int files;

  public DiskFiller(Path disk) throws IOException {
    this.directory = Files.createDirectory(disk.resolve("other-program"));
    Files.createFile(directory.resolve("bytes"));
  }

  /** Takes every inode and every byte, durably. */
  public void fill() throws IOException {
    sync();
    takeInodes();
    takeBytes();
    sync();
  }

  public void takeInodes() {
    untilFull(() -> Files.createFile(directory.resolve(Integer.toString(files++))));
  }

  /** In small pieces last, since the file system holds some blocks back until it has written. */
  public void takeBytes() throws IOException {
    for (int size : new int[] {256 * Sizes.KB, Sizes.KB, 1}) {
      try (FileChannel file =
          FileChannel.open(directory.resolve("bytes"), StandardOpenOption.APPEND)) {
        untilFull(() -> file.write(ByteBuffer.allocate(size)));
        file.force(true);
      }
    }
  }

  /** Gives it all back. */
  public void release() throws IOException {
    try (Stream<Path> taken = Files.list(directory)) {
      for (Path file : taken.toList()) {
        Files.delete(file);
      }
    }
    sync();
    Files.createFile(directory.resolve("bytes"));
  }

  /** Blocks that were freed can be taken only after the journal's commit. */
  private void sync() throws IOException {
    try (FileChannel any = FileChannel.open(directory)) {
      any.force(true);
    }
  }

  private static void untilFull(Callable<?> take) {
    assertThatThrownBy(
            () -> {
              while (true) {
                take.call();
              }
            })
        .hasMessageContaining("No space left");
  }
}
