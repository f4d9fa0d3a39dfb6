package io.headwater.core.text;

import java.util.List;
import java.util.Locale;

/** Writes a number of bytes the way the config does, in powers of 1024. */
public final class Sizes {
  public static final int KB = 1024;
  public static final int MB = 1024 * KB;
  public static final long GB = 1024L * MB;

  private static final List<String> UNITS = List.of("B", "KB", "MB", "GB", "TB", "PB", "EB");

  private Sizes() {}

  /** For example {@code 8MB} or {@code 1.5GB}. */
  public static String format(long bytes) {
    int unit = bytes <= 0 ? 0 : (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    String number = String.format(Locale.ROOT, "%.1f", bytes / Math.pow(KB, unit));
    return number.replace(".0", "") + UNITS.get(unit);
  }
}
