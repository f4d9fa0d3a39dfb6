package io.headwater.grpc.arrow;

import static io.headwater.core.model.Refusal.undecodable;

import io.headwater.core.ingest.Intake;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.jspecify.annotations.Nullable;

/** The rows of one batch, as JSON, one at a time. Their JSON is never in memory all at once. */
public final class BatchRows {
  /** The JSON that a byte of Arrow may give: eight booleans, each with a name of 50 bytes. */
  private static final int MAX_GROWTH = 512;

  /** A batch's JSON in requests. By default, the SDK's batch of 2 MiB may have the full growth. */
  private static final int MAX_REQUESTS = 32;

  private final ArrowArray columns;
  private final boolean holdsJsonRows;
  private final long decompressedBytes;
  private final long maxJsonBytes;
  private final int maxRowBytes;
  private long jsonBytes;
  private int next;

  /** The writer's buffer, which is kept only from one row to the next. */
  private @Nullable RowWriter writer;

  /**
   * One row.
   *
   * @param fault why the row cannot be a record, if its values already show that
   * @param isCut whether the row is far too large, so that {@code json} is only its start
   */
  public record Row(byte[] json, @Nullable String fault, boolean isCut) {}

  private BatchRows(ArrowSchema schema, RecordBatch batch, ByteBuffer body, Limits limits)
      throws Refusal {
    long requestBytes = limits.requestBytes();
    try (BatchBuffers buffers = new BatchBuffers(batch, body, limits.requestBytes())) {
      ArrayReader reader = new ArrayReader(batch, buffers, limits.requestBytes());
      this.columns = reader.read(schema.row());
      this.decompressedBytes = buffers.decompressedBytes();
      this.maxJsonBytes =
          Math.min(MAX_REQUESTS * requestBytes, requestBytes + MAX_GROWTH * buffers.bytes());
      requireWithinLimit(reader.leastJsonBytes());
    }
    this.holdsJsonRows = schema.holdsJsonRows();
    // A row that is only somewhat too large stays whole in its dead letter.
    this.maxRowBytes =
        (int) Math.max(limits.recordBytes(), Math.min(requestBytes, 2L * limits.recordBytes()));
  }

  /** Decompresses and checks a batch, or refuses all of it. */
  public static BatchRows read(ArrowSchema schema, ProtoView header, ProtoView body, Limits limits)
      throws Refusal {
    return IpcMessage.read(
        header,
        message -> {
          if (message.headerType() != MessageHeader.RecordBatch
              || !(message.header(new RecordBatch()) instanceof RecordBatch batch)) {
            throw undecodable("after its schema, a stream may have only record batches");
          }
          return new BatchRows(schema, batch, IpcMessage.bufferOf(body), limits);
        });
  }

  /** The memory that the batch takes beside its message. */
  public long decompressedBytes() {
    return decompressedBytes;
  }

  /** The JSON that has been written so far. */
  public long jsonBytes() {
    return jsonBytes;
  }

  long maxJsonBytes() {
    return maxJsonBytes;
  }

  public int nextIndex() {
    return next;
  }

  public boolean hasNext() {
    return next < columns.length();
  }

  /** The next row. It is refused only if the rows before it have passed the batch's limit. */
  public Row next() throws Refusal {
    requireWithinLimit(jsonBytes);
    return holdsJsonRows ? sentJson(next++) : writtenJson(next++);
  }

  /** Frees the buffer that the last rows took, while the batch waits for its next turn. */
  public void rest() {
    writer = null;
  }

  private Row sentJson(int row) {
    ArrowArray texts = columns.children().get(0);
    ByteBuffer text = texts.isNull(row) ? ByteBuffer.allocate(0) : texts.bytes(row);
    boolean isCut = text.limit() > maxRowBytes;
    byte[] json = new byte[isCut ? Math.min(text.limit(), Intake.CUT_BYTES) : text.limit()];
    text.get(json);
    jsonBytes += json.length + 1;
    return new Row(json, null, isCut);
  }

  private Row writtenJson(int row) {
    writer = writer == null ? new RowWriter(new JsonBuffer(maxRowBytes)) : writer;
    JsonBuffer out = writer.out();
    long before = out.totalBytes();
    try {
      String fault = writer.write(columns, row);
      return new Row(out.takeFrom(0, maxRowBytes), fault, false);
    } catch (JsonBuffer.Overflow e) {
      out.takeFault();
      return new Row(out.takeFrom(0, Intake.CUT_BYTES), null, true);
    } finally {
      jsonBytes += out.totalBytes() - before;
    }
  }

  private void requireWithinLimit(long bytes) throws Refusal {
    if (bytes > maxJsonBytes) {
      throw new Refusal(
          Refusal.Kind.TOO_LARGE,
          "as JSON, the batch is over %d bytes, the limit for one of its size"
              .formatted(maxJsonBytes));
    }
  }
}
