package io.headwater.storage.format;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * A note of the last commit, outside the log, which shows when the log has lost its end. It is
 * written after the commit's sync and is not synced itself. So it may name an older commit than the
 * log's last, but never one that was not synced.
 *
 * @param version RocksDB's sequence number
 * @param records the sum of all tables' last sequences
 * @param digest of all the ledgers
 */
public record LastCommitMarker(long version, long records, long digest) {
  static final String FILE = "WITNESS";
  static final LastCommitMarker NONE = new LastCommitMarker(0, 0, -1);

  public static LastCommitMarker read(Path database) throws IOException {
    try {
      byte[] bytes = Files.readAllBytes(database.resolve(FILE));
      int size = Math.max(0, ValueFrame.claimedSize(bytes, 0, bytes.length));
      ByteReader in = ValueFrame.LAST_COMMIT.unwrap(Arrays.copyOf(bytes, size));
      return new LastCommitMarker(in.varint(), in.varint(), in.varint());
    } catch (NoSuchFileException | DamagedValueException e) {
      return NONE;
    }
  }

  public byte[] encode() {
    return ValueFrame.LAST_COMMIT.wrap(
        new ByteWriter(32).varint(version).varint(records).varint(digest));
  }
}
