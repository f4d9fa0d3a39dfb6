package io.headwater.storage.database;

import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.StoreKeys;
import java.util.ArrayList;
import java.util.List;
import org.rocksdb.LiveFileMetaData;

/**
 * The segments from {@code first} to {@code last} and the files that hold them and no others. They
 * are deleted or rewritten together. Nearly always it is one segment in one file.
 */
public record SegmentFiles(long first, long last, List<LiveFileMetaData> files) {
  /** A database's segment files, in the order of the segments. */
  public static List<SegmentFiles> of(RocksDatabase database) {
    List<SegmentFiles> all = new ArrayList<>();
    for (LiveFileMetaData file : database.files(ColumnFamily.RECORDS)) {
      long first = StoreKeys.number(file.smallestKey());
      long last = StoreKeys.number(file.largestKey());
      List<LiveFileMetaData> files = new ArrayList<>(List.of(file));
      if (!all.isEmpty() && all.get(all.size() - 1).last() >= first) {
        SegmentFiles before = all.remove(all.size() - 1);
        first = before.first();
        last = Math.max(last, before.last());
        files.addAll(before.files());
      }
      all.add(new SegmentFiles(first, last, files));
    }
    return all;
  }

  public long bytes() {
    return files.stream().mapToLong(LiveFileMetaData::size).sum();
  }

  /** RocksDB deletes no file by its range until it has moved it out of level 0. */
  public boolean isAtRest() {
    return files.stream().allMatch(RocksDatabase::isAtRest);
  }
}
