package io.headwater.grpc.zerobus;

import static io.headwater.core.model.Refusal.undecodable;

import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.limits.BoundedOutput;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Malformed;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.text.Text;
import io.headwater.grpc.server.GrpcService;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One inbound Zerobus stream: its table, its kind of record, and its next offset. */
final class ZerobusStream implements GrpcService.CallHandler {
  private static final int CREATE = 1;
  private static final int RECORD = 2;
  private static final int BATCH = 3;
  private static final int PROTOBUF_TYPE = 1;
  private static final int JSON_TYPE = 2;
  private static final int PROTOBUF_FIELD = 2;
  private static final int JSON_FIELD = 3;

  private final ZerobusService service;
  private final String headerTable;
  private final List<Header> clientHeaders;
  private final Reservation descriptorBytes;
  private @Nullable String table;

  /** Converts protobuf records. It is null on a JSON stream. */
  private @Nullable ProtoToJson protobuf;

  private boolean createdUnanswered;
  private long nextOffset;
  private long answeredOffsets;

  ZerobusStream(ZerobusService service, String headerTable, List<Header> clientHeaders) {
    this.clientHeaders = clientHeaders;
    this.descriptorBytes = new Reservation(service.schemaBudget);
    this.service = service;
    this.headerTable = headerTable;
  }

  @Override
  public @Nullable Refusal add(byte[] message, Intake intake) throws Refusal, Malformed {
    ProtoView.Cursor request = new ProtoView(message).fields();
    int kind = request.next() ? request.field() : 0;
    if (table == null ? kind != CREATE : (kind != RECORD && kind != BATCH)) {
      throw undecodable("a stream is one request to create it, and then records and batches");
    }
    ProtoView body = request.value();
    if (request.next()) {
      throw undecodable("a request holds one record or one batch, and nothing else");
    }
    if (table == null) {
      create(body, intake);
      return null;
    }
    long offset = body.varint(1);
    if (offset != nextOffset) {
      throw undecodable("the offset is " + offset + ", and " + nextOffset + " was next");
    }
    // Add the batch as one message, so that the intake takes it whole or not at all.
    Message records = new Message(table, table, clientHeaders, toJsonLines(body, kind == BATCH));
    if (intake.add(records) instanceof Verdict.Refused refused) {
      return atOffset(refused.why());
    }
    nextOffset++;
    return null;
  }

  @Override
  public List<byte[]> takeReplies() {
    List<byte[]> replies = new ArrayList<>(2);
    if (createdUnanswered) {
      createdUnanswered = false;
      replies.add(response(1, new ProtoWriter().text(1, UUID.randomUUID().toString())));
    }
    if (answeredOffsets < nextOffset) {
      answeredOffsets = nextOffset;
      replies.add(response(2, new ProtoWriter().varint(1, nextOffset - 1)));
    }
    return replies;
  }

  @Override
  public byte[] closeSignal(Duration left, byte @Nullable [] lastReply) {
    return response(3, new ProtoWriter().duration(1, left));
  }

  @Override
  public void close() {
    descriptorBytes.close();
  }

  private void create(ProtoView request, Intake intake) throws Refusal, Malformed {
    String name = request.has(1) ? request.value(1).text() : headerTable;
    if (!headerTable.isEmpty() && !headerTable.equalsIgnoreCase(name)) {
      throw undecodable(
          "the stream is for "
              + Text.quote(name)
              + ", and its header for "
              + Text.quote(headerTable));
    }
    TableName allowed = ZerobusService.allowedTable(name, intake);
    // The first SDKs knew only protobuf, and name no type.
    long type = request.has(4) ? request.varint(4) : PROTOBUF_TYPE;
    if (type == PROTOBUF_TYPE) {
      ProtoView descriptor = request.value(3);
      MessageType message = MessageType.read(descriptor, () -> service.assumedSyntaxOf(allowed));
      if (!descriptorBytes.resize(descriptor.length())) {
        throw new Refusal(Refusal.Kind.FULL, "too many protobuf streams are open");
      }
      protobuf = new ProtoToJson(message, service.limits);
    } else if (type != JSON_TYPE) {
      throw undecodable("the record type is " + type + ", and must be 1 (protobuf) or 2 (JSON)");
    }
    table = name;
    createdUnanswered = true;
  }

  private byte[] toJsonLines(ProtoView request, boolean batch) throws Refusal, Malformed {
    int field = protobuf == null ? JSON_FIELD : PROTOBUF_FIELD;
    if (!request.has(field) || request.has(JSON_FIELD + PROTOBUF_FIELD - field)) {
      throw atOffset(
          undecodable("the stream was opened for " + (protobuf == null ? "JSON" : "protobuf")));
    }
    int maxBytes = service.limits.requestBytes();
    int index = 0;
    try (BoundedOutput lines = new BoundedOutput(maxBytes)) {
      ProtoView.Cursor records = (batch ? request.message(field) : request).fields();
      for (; records.next(batch ? 1 : field); index++) {
        ProtoView record = records.value();
        if (protobuf == null) {
          JsonRecordCheck.requireOneObject(record);
          lines.write(record.bytes(), record.offset(), record.length());
        } else {
          lines.write(protobuf.toJson(record));
        }
        lines.write('\n');
      }
      return lines.toArray();
    } catch (Refusal why) {
      throw atOffset(batch ? inRecord(index, why) : why);
    } catch (Malformed e) {
      throw atOffset(batch ? inRecord(index, e.refusal()) : e.refusal());
    } catch (IOException overflow) {
      String reason = "as JSON, the batch is over the limit of " + maxBytes + " bytes";
      throw atOffset(new Refusal(Refusal.Kind.TOO_LARGE, reason));
    }
  }

  private static Refusal inRecord(int index, Refusal why) {
    return why.at("record " + index);
  }

  private Refusal atOffset(Refusal why) {
    return why.at("offset " + nextOffset);
  }

  private static byte[] response(int kind, ProtoWriter body) {
    return new ProtoWriter().message(kind, body).toByteArray();
  }
}
