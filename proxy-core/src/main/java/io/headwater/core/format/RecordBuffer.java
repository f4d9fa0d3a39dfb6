package io.headwater.core.format;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Holds the records that a decoder writes, within a limit, in chunks so that no array is huge. */
public final class RecordBuffer implements PayloadRecords {
  private static final int CHUNK_BYTES = 64 * Sizes.KB;

  private final DecodeLimit limit;
  private final List<ByteWriter> chunks = new ArrayList<>();
  private int count;
  private int skippedLines;
  private long bytes;

  public RecordBuffer(DecodeLimit limit) {
    this.limit = limit;
  }

  public RecordBuffer add(JsonSlice record) throws Refusal {
    limit.requireRecord(count + 1, record.length());
    bytes += record.length();
    limit.requireTotal(bytes);
    if (chunks.isEmpty() || chunks.get(chunks.size() - 1).size() + record.length() > CHUNK_BYTES) {
      chunks.add(new ByteWriter(record.length() + 5));
    }
    chunks.get(chunks.size() - 1).sized(record.bytes(), record.start(), record.length());
    count++;
    return this;
  }

  public void addSkipped(int lines) {
    skippedLines += lines;
  }

  @Override
  public int skippedLines() {
    return skippedLines;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public <E extends Exception> void forEach(Visitor<E> visitor) throws E {
    for (ByteWriter chunk : chunks) {
      ByteBuffer view = chunk.view();
      ByteReader lengths = new ByteReader(view);
      while (view.hasRemaining()) {
        int length = lengths.count();
        visitor.visit(view.array(), view.arrayOffset() + view.position(), length);
        view.position(view.position() + length);
      }
    }
  }
}
