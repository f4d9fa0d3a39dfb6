package io.headwater.local.limits;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import java.util.Arrays;

/**
 * When one table's rows were received, as marks that each say "the first N rows were all received
 * by the time T". Dropping a mark, or lowering its N, only makes rows look younger.
 */
final class TableAges {
  private static final int MAX_MARKS = 1024;

  /** Marks are merged while no row then looks younger by more than this part of its age. */
  private static final int PRECISION = 16;

  private long[] counts = new long[4];
  private long[] times = new long[4];
  private int marks;
  private long writtenRows;
  private long writtenBytes;

  long rows() {
    return marks == 0 ? 0 : counts[marks - 1];
  }

  /** The time of the first row. */
  long oldest() {
    return marks == 0 ? Long.MAX_VALUE : times[0];
  }

  /** How many rows at the table's start were received by this time. */
  long rowsBy(long time) {
    int found = Arrays.binarySearch(times, 0, marks, time);
    int mark = found >= 0 ? found : -found - 2;
    return mark < 0 ? 0 : counts[mark];
  }

  /** The mean size of a row as JSON. */
  long rowBytes() {
    return writtenBytes / Math.max(1, writtenRows);
  }

  void addRow(long time, int bytes) {
    writtenRows++;
    writtenBytes += bytes;
    add(1, time);
  }

  void add(long rows, long time) {
    if (marks > 0 && time <= times[marks - 1]) {
      counts[marks - 1] += rows;
      return;
    }
    if (marks == MAX_MARKS) {
      merge(time);
    }
    if (marks == counts.length) {
      counts = Arrays.copyOf(counts, 2 * marks);
      times = Arrays.copyOf(times, 2 * marks);
    }
    counts[marks] = rows() + rows;
    times[marks++] = time;
  }

  void removeFirst(long rows) {
    int kept = 0;
    for (int mark = 0; mark < marks; mark++) {
      if (counts[mark] > rows) {
        counts[kept] = counts[mark] - rows;
        times[kept++] = times[mark];
      }
    }
    marks = kept;
  }

  /** Merges marks, so that their number grows with the logarithm of the oldest row's age. */
  void merge(long now) {
    int kept = Math.min(1, marks);
    for (int mark = 1; mark < marks; mark++) {
      if (mark == marks - 1
          || times[mark + 1] - times[kept - 1] > (now - times[mark + 1]) / PRECISION) {
        counts[kept] = counts[mark];
        times[kept++] = times[mark];
      }
    }
    marks = kept;
  }

  void writeTo(ByteWriter out) {
    out.varint(writtenRows).varint(writtenBytes).varint(marks);
    for (int mark = 0; mark < marks; mark++) {
      out.varint(counts[mark] - (mark == 0 ? 0 : counts[mark - 1])).signed(times[mark]);
    }
  }

  static TableAges readFrom(ByteReader in) {
    TableAges table = new TableAges();
    table.writtenRows = in.varint();
    table.writtenBytes = in.varint();
    for (int left = in.count(); left > 0; left--) {
      table.add(in.varint(), in.signed());
    }
    return table;
  }
}
