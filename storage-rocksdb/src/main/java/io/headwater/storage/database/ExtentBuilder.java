package io.headwater.storage.database;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.storage.format.Extent;
import io.headwater.storage.format.Recipients;
import io.headwater.storage.format.RunReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Works out a segment's extents from its records, which come in order within each table. */
public final class ExtentBuilder {
  private final long segment;
  private final Map<TableName, Open> tables = new HashMap<>();
  private final List<Extent> closed = new ArrayList<>();

  /** A table's extents since the last gap in its sequences. */
  private static final class Open {
    final List<Part> parts = new ArrayList<>(1);
    long next;
  }

  private static final class Part {
    final Recipients recipients;
    final long first;
    long last;
    long bytes;

    Part(Recipients recipients, long first) {
      this.recipients = recipients;
      this.first = first;
    }
  }

  public ExtentBuilder(long segment) {
    this.segment = segment;
  }

  public long segment() {
    return segment;
  }

  void add(TableName table, long first, long count, long bytes, Routing routing) {
    Open open = tables.computeIfAbsent(table, unused -> new Open());
    if (open.next != first) {
      addTo(closed, table, open);
      open.parts.clear();
    }
    open.next = first + count;
    Part part = partFor(open, routing, first);
    part.last = first + count - 1;
    part.bytes += bytes;
  }

  /** A visitor that adds each record of a table, stored or freed, to the extents. */
  public RunReader.Visitor visitorFor(TableName table) {
    return new RunReader.Visitor() {
      @Override
      public boolean stored(QueuedRecord record) {
        add(table, record.sequence(), 1, record.payload().length + 1L, record.envelope().routing());
        return true;
      }

      @Override
      public boolean freed(long first, long last) {
        add(table, first, last - first + 1, 0, Recipients.NOBODY);
        return true;
      }
    };
  }

  public List<Extent> build() {
    List<Extent> all = new ArrayList<>(closed);
    tables.forEach((table, open) -> addTo(all, table, open));
    return all;
  }

  List<Extent> build(TableName table) {
    List<Extent> extents = new ArrayList<>(closed);
    extents.removeIf(extent -> !extent.table().equals(table));
    Open open = tables.get(table);
    if (open != null) {
      addTo(extents, table, open);
    }
    return extents;
  }

  private static Part partFor(Open open, Routing routing, long first) {
    for (Part part : open.parts) {
      if (part.recipients.matches(routing)) {
        return part;
      }
    }
    Part part = new Part(Recipients.of(routing), first);
    open.parts.add(part);
    return part;
  }

  private void addTo(List<Extent> extents, TableName table, Open open) {
    for (Part part : open.parts) {
      extents.add(new Extent(segment, table, part.first, part.last, part.bytes, part.recipients));
    }
  }
}
