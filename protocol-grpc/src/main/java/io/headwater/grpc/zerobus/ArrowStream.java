package io.headwater.grpc.zerobus;

import static io.headwater.core.model.Refusal.undecodable;

import io.headwater.core.arrow.FlightAck;
import io.headwater.core.arrow.FlightData;
import io.headwater.core.fit.DeclaredTypes;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Malformed;
import io.headwater.core.schema.Column;
import io.headwater.grpc.arrow.ArrowSchema;
import io.headwater.grpc.arrow.BatchRows;
import io.headwater.grpc.server.GrpcService;
import io.headwater.grpc.server.GrpcService.Remainder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One inbound Arrow Flight stream. A batch's JSON can be hundreds of times its size, so its rows
 * are committed and acknowledged a piece at a time.
 */
final class ArrowStream implements GrpcService.CallHandler {
  private final ZerobusService service;
  private final String headerTable;
  private final List<Header> clientHeaders;
  private final Reservation schemaBytes;
  private final Reservation waitingBytes;
  private @Nullable Opened opened;

  /** The batch whose rows are being added, and the size of its message. */
  private @Nullable BatchRows batch;

  private int messageBytes;
  private long expandedBytes;
  private long nextOffset;
  private long rows;
  private @Nullable FlightAck answered;

  private record Opened(TableName table, ArrowSchema schema, List<Header> headers) {
    Message message(byte[] json) {
      return new Message(table.name(), table.name(), headers, json);
    }
  }

  ArrowStream(ZerobusService service, String headerTable, List<Header> clientHeaders) {
    this.service = service;
    this.headerTable = headerTable;
    this.clientHeaders = clientHeaders;
    this.schemaBytes = new Reservation(service.schemaBudget);
    this.waitingBytes = new Reservation(service.waitingBatchBudget);
  }

  @Override
  public @Nullable Refusal add(byte[] message, Intake intake) throws Refusal, Malformed {
    FlightData data = FlightData.read(message);
    if (opened == null) {
      // Arrow's own clients may send their descriptor alone, ahead of the schema.
      if (data.header().length() > 0) {
        opened = open(data.header(), intake);
      }
      return null;
    }
    Long offset = data.offset();
    if (offset == null) {
      throw undecodable("a batch's app_metadata must be {\"offset_id\":" + nextOffset + "}");
    } else if (offset != nextOffset) {
      throw undecodable("the offset is " + offset + ", and " + nextOffset + " was next");
    }
    try {
      batch = BatchRows.read(opened.schema(), data.header(), data.body(), service.limits);
    } catch (Refusal why) {
      throw why.at("offset " + nextOffset);
    }
    messageBytes = message.length;
    BatchRows read = batch;
    Refusal refusal = addMore(intake);
    expandedBytes = read.decompressedBytes() + read.jsonBytes();
    return refusal;
  }

  @Override
  public @Nullable Refusal addMore(Intake intake) throws Refusal {
    BatchRows left = Objects.requireNonNull(batch);
    long jsonBefore = left.jsonBytes();
    long intakeBefore = intake.bytes();
    while (left.hasNext()
        && left.jsonBytes() - jsonBefore < GrpcService.TURN_BYTES
        && intake.bytes() - intakeBefore < GrpcService.TURN_BYTES) {
      int index = left.nextIndex();
      BatchRows.Row row;
      try {
        row = left.next();
      } catch (Refusal why) {
        throw why.at(placeOf(index));
      }
      if (addRow(row, index, intake) instanceof Verdict.Refused refused) {
        Refusal why = refused.why();
        // A large row is refused only for want of room for its dead letter, which can pass.
        boolean lacksRoom = why.kind() == Refusal.Kind.TOO_LARGE;
        return (lacksRoom ? noRoomForLargeRow() : why).at(placeOf(index));
      }
      rows++;
    }
    left.rest();
    if (!left.hasNext()) {
      batch = null;
      waitingBytes.resize(0);
      nextOffset++;
    }
    return null;
  }

  @Override
  public Remainder remainder() {
    if (batch == null) {
      return Remainder.NONE;
    }
    return waitingBytes.resize(messageBytes + batch.decompressedBytes())
        ? Remainder.MAY_WAIT
        : Remainder.KEEPS_WORKER;
  }

  @Override
  public void dropRemainder() {
    batch = null;
    waitingBytes.resize(0);
  }

  @Override
  public long expandedBytes() {
    return expandedBytes;
  }

  @Override
  public List<byte[]> takeReplies() {
    List<byte[]> replies = new ArrayList<>(2);
    if (opened != null && answered == null) {
      answered = new FlightAck(-1, 0, null);
      replies.add(answered.toBytes());
    }
    FlightAck ack = new FlightAck(nextOffset - 1, rows, null);
    if (opened != null && !ack.equals(answered)) {
      answered = ack;
      replies.add(ack.toBytes());
    }
    return replies;
  }

  /** Repeats the last ack, since older SDKs take the signal for an ack like any other. */
  @Override
  public byte @Nullable [] closeSignal(Duration left, byte @Nullable [] lastReply) {
    FlightAck last = lastReply == null ? null : FlightAck.read(lastReply);
    return last == null ? null : new FlightAck(last.offset(), last.rows(), left).toBytes();
  }

  @Override
  public void close() {
    schemaBytes.close();
    waitingBytes.close();
  }

  private Opened open(ProtoView header, Intake intake) throws Refusal {
    if (headerTable.isEmpty()) {
      throw undecodable("the call must name its table in " + Message.TABLE_HEADERS.get(0));
    }
    TableName table = ZerobusService.allowedTable(headerTable, intake);
    ArrowSchema schema = ArrowSchema.read(header, service.limits);
    if (!schemaBytes.resize(schema.heapBytes())) {
      throw new Refusal(Refusal.Kind.FULL, "too many Arrow streams are open");
    }
    List<Header> headers = new ArrayList<>(clientHeaders);
    List<Column> declared = schema.declaredColumns();
    if (!declared.isEmpty()) {
      headers.add(DeclaredTypes.header(declared));
    }
    return new Opened(table, schema, List.copyOf(headers));
  }

  /** Adds a row, or its dead letter: the sender cannot be told of one row, and would lose all. */
  private Verdict addRow(BatchRows.Row row, int index, Intake intake) {
    Opened stream = Objects.requireNonNull(opened);
    Message message = stream.message(row.json());
    if (row.isCut()) {
      return intake.keepCut(message, tooLarge().at(placeOf(index)));
    } else if (row.json().length > service.limits.recordBytes()) {
      return intake.keepTooLarge(message, tooLarge().at(placeOf(index)));
    }
    Refusal fault = row.fault() == null ? null : undecodable(row.fault());
    if (stream.schema().holdsJsonRows()) {
      fault = JsonRecordCheck.faultOf(new ProtoView(row.json()));
    }
    if (fault == null) {
      Verdict verdict = intake.add(message);
      if (!(verdict instanceof Verdict.Refused refused) || !isRowsFault(refused.why())) {
        return verdict;
      }
      fault = refused.why();
    }
    return intake.keepUndecodable(stream.table(), message, fault.at(placeOf(index)));
  }

  private static boolean isRowsFault(Refusal why) {
    return why.kind() == Refusal.Kind.UNDECODABLE || why.kind() == Refusal.Kind.TOO_LARGE;
  }

  private Refusal tooLarge() {
    return new Refusal(
        Refusal.Kind.TOO_LARGE,
        "as JSON, the row is over the limit of " + service.limits.recordBytes() + " bytes");
  }

  private static Refusal noRoomForLargeRow() {
    return new Refusal(Refusal.Kind.FULL, "the row is too large, and dead letters have no room");
  }

  private String placeOf(int row) {
    return "offset " + nextOffset + ", row " + row;
  }
}
