package io.headwater.system.year;

import io.headwater.core.testing.DiskFiller;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;

/** A {@link DiskFiller} that goes on taking whatever becomes free, until it is stopped. */
final class ContinuousDiskFiller {
  enum Takes {
    BYTES,
    INODES
  }

  private final DiskFiller program;
  private final Set<Takes> takes = EnumSet.noneOf(Takes.class);

  ContinuousDiskFiller(Path disk) throws IOException {
    this.program = new DiskFiller(disk);
  }

  boolean isActive() {
    return !takes.isEmpty();
  }

  void start(Set<Takes> what) throws IOException {
    takes.addAll(what);
    topUp();
  }

  void topUp() throws IOException {
    if (takes.contains(Takes.INODES)) {
      program.takeInodes();
    }
    if (takes.contains(Takes.BYTES)) {
      program.takeBytes();
    }
  }

  void stop() throws IOException {
    takes.clear();
    program.release();
  }
}
