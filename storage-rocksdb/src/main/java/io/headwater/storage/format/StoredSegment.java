package io.headwater.storage.format;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.TableName;
import java.util.ArrayList;
import java.util.List;

/** A segment's extents as they are kept, so that a start need not read the segment. */
public record StoredSegment(long number, List<Extent> extents) {
  public byte[] encode() {
    ByteWriter out = new ByteWriter(64 * extents.size()).varint(number);
    for (Extent extent : extents) {
      out.text(extent.table().name()).varint(extent.first()).varint(extent.last() - extent.first());
      out.varint(extent.bytes()).text(extent.recipients().route());
      out.list(extent.recipients().destinations(), out::text);
    }
    return ValueFrame.SEGMENT.wrap(out);
  }

  public static StoredSegment decode(byte[] value) throws DamagedValueException {
    ByteReader in = ValueFrame.SEGMENT.unwrap(value);
    long number = in.varint();
    List<Extent> extents = new ArrayList<>();
    while (in.hasMore()) {
      TableName table = new TableName(in.text());
      long first = in.varint();
      long last = first + in.varint();
      long bytes = in.varint();
      String route = in.text();
      Recipients recipients = new Recipients(in.list(in::text), route);
      extents.add(new Extent(number, table, first, last, bytes, recipients));
    }
    return new StoredSegment(number, extents);
  }
}
