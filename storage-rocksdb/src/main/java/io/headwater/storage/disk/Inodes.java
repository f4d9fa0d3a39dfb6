package io.headwater.storage.disk;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Asks how many more files a file system can hold, which Java's own library cannot. */
final class Inodes {
  /** The answer if the file system has no limit on inodes, or the platform has no statvfs. */
  static final long PLENTY = Integer.MAX_VALUE;

  /** Positions in the struct statvfs of 64-bit Linux, in which each field is a long. */
  private static final int TOTAL = 5;

  private static final int AVAILABLE = 7;
  private static final int FIELDS = 32;

  private static final @Nullable Function STATVFS =
      Platform.isLinux() && Platform.is64Bit()
          ? NativeLibrary.getProcess().getFunction("statvfs")
          : null;

  private Inodes() {}

  static long free(Path path) {
    long[] figures = new long[FIELDS];
    boolean isKnown =
        STATVFS != null && STATVFS.invokeInt(new Object[] {path.toString(), figures}) == 0;
    return isKnown && figures[TOTAL] > 0 ? Math.min(PLENTY, figures[AVAILABLE]) : PLENTY;
  }
}
