package io.headwater.storage.format;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Builds a run: consecutive records of one table, stored under the last one's sequence. */
public final class RunWriter {
  /** A run is read whole, so it takes no more groups past this size. */
  private static final int FULL_BYTES = 64 * Sizes.KB;

  private static final byte[] NO_PAYLOADS = {};

  private final TableName table;
  private final long firstSequence;
  private final ByteWriter envelopeBytes = new ByteWriter(256);
  private final EnvelopeWriter envelopes = new EnvelopeWriter(envelopeBytes);
  private final List<Group> groups = new ArrayList<>();
  private int payloadBytes;
  private long count;

  /** One group of the run. Its payloads are not copied until the value is built. */
  private record Group(int envelopeEnd, byte[] payloads) {}

  public RunWriter(TableName table, long firstSequence) {
    this.table = table;
    this.firstSequence = firstSequence;
  }

  public void add(RecordGroup group) {
    envelopes.write(group.firstId(), group.envelope(), group.count());
    groups.add(new Group(envelopeBytes.size(), group.payloads()));
    payloadBytes += group.payloads().length;
    count += group.count();
  }

  /** Adds only the sequences of records that nobody waits for, to show that they are not lost. */
  public void addFreed(long records) {
    envelopeBytes.varint(EnvelopeWriter.FREED).varint(records);
    groups.add(new Group(envelopeBytes.size(), NO_PAYLOADS));
    count += records;
  }

  public long nextSequence() {
    return firstSequence + count;
  }

  public boolean isFull() {
    return envelopeBytes.size() + payloadBytes >= FULL_BYTES;
  }

  public byte[] key(long segment) {
    return StoreKeys.run(segment, table, nextSequence() - 1);
  }

  public byte[] value(long segment) {
    List<ByteBuffer> parts = new ArrayList<>(1 + 2 * groups.size());
    ByteWriter head = new ByteWriter(64).varint(segment).text(table.name());
    parts.add(head.varint(firstSequence).varint(count).view());
    ByteBuffer written = envelopeBytes.view();
    int start = 0;
    for (Group group : groups) {
      parts.add(written.slice(start, group.envelopeEnd() - start));
      parts.add(ByteBuffer.wrap(group.payloads()));
      start = group.envelopeEnd();
    }
    return ValueFrame.RUN.wrap(parts);
  }
}
