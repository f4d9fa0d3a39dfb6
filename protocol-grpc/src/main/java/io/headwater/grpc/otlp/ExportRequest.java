package io.headwater.grpc.otlp;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoWriter;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adds the rows of one OTLP request to an intake, and makes the reply. */
final class ExportRequest implements RequestFlattener.Sink {
  private final Ingest ingest;
  private final Signal signal;
  private final String table;
  private final Intake intake;
  private @Nullable Refusal intakesRefusal;
  private long rejected;
  private String firstReason = "";

  /** Refuses a request with no table. An empty {@code namedTable} means the signal's default. */
  ExportRequest(Ingest ingest, OtlpTables tables, Signal signal, String namedTable, Intake intake)
      throws Refusal {
    this.ingest = ingest;
    this.signal = signal;
    this.table = namedTable.isEmpty() ? Objects.toString(tables.of(signal), "") : namedTable;
    this.intake = intake;
    if (table.isEmpty()) {
      throw new Refusal(
          Refusal.Kind.NO_TABLE,
          "no table for %s: send the header %s, or set otlp.%s in the gateway's config"
              .formatted(signal.label, Message.TABLE_HEADERS.get(0), signal.label));
    }
  }

  /** Adds the request's rows. After a refusal, the intake must not be committed. */
  void add(ProtoView request) throws Refusal {
    intake.requireAllowed(message(new byte[0], List.of()));
    try {
      new RequestFlattener(signal, ingest.limits(), this).flatten(request);
    } catch (ProtoView.Malformed e) {
      throw e.refusal();
    }
    ingest.refusals().add(RefusalCounts.Outcome.REFUSED, rejected);
    if (rejected > 0) {
      intake.noteRefusal(explanation());
    }
  }

  /** Whether the refusal came from the intake, which has then listed it under the device. */
  boolean cameFromIntake(Refusal why) {
    return why.equals(intakesRefusal);
  }

  @Override
  public void row(byte[] json, List<Header> headers) throws Refusal {
    if (intake.add(message(json, headers)) instanceof Verdict.Refused refused) {
      if (refused.why().kind() != Refusal.Kind.UNDECODABLE) {
        intakesRefusal = refused.why();
        throw refused.why();
      }
      rejected(refused.why().reason());
    }
  }

  @Override
  public void rejected(String reason) {
    if (rejected++ == 0) {
      firstReason = reason;
    }
  }

  @Override
  public void empty() {
    intake.add(message(new byte[0], List.of()));
  }

  byte[] protobufReply() {
    ProtoWriter reply = new ProtoWriter();
    if (rejected > 0) {
      reply.message(1, new ProtoWriter().varint(1, rejected).text(2, explanation()));
    }
    return reply.toByteArray();
  }

  byte[] jsonReply() {
    JsonObject reply = new JsonObject();
    if (rejected > 0) {
      JsonObject partial = JsonObject.of(signal.rejectedField, Long.toString(rejected));
      reply.put("partialSuccess", partial.put("errorMessage", explanation()));
    }
    return reply.toBuffer().getBytes();
  }

  private String explanation() {
    return (rejected == 1 ? "one was rejected: " : "the first of those rejected: ") + firstReason;
  }

  private Message message(byte[] json, List<Header> headers) {
    return new Message(signal.layout.source(), table, headers, json);
  }
}
