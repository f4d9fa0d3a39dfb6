package io.headwater.core.disk;

import io.headwater.core.text.Sizes;
import java.util.stream.IntStream;

/**
 * Recognizes the zeros that a power cut leaves of an unsynced append to a log. If another file is
 * synced meanwhile, ext4 records the log's new length within its last block before it writes that
 * block. The log then has zeros after its last synced write. A failing card zeroes whole sectors.
 */
public final class UnwrittenTail {
  public static final int PAGE_BYTES = 4 * Sizes.KB;
  private static final int SECTOR_BYTES = 512;

  private UnwrittenTail() {}

  /**
   * Whether the rest of a log is such a tail.
   *
   * @param end the log's last bytes, from the start of a page
   * @param at the place in them at which a whole write ends
   */
  public static boolean isAt(byte[] end, int at) {
    return at % SECTOR_BYTES != 0
        && at / PAGE_BYTES == (end.length - 1) / PAGE_BYTES
        && IntStream.range(at, end.length).allMatch(index -> end[index] == 0);
  }
}
