package io.headwater.grpc.otlp;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.source.PathService;
import io.headwater.core.text.Text;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** OTLP on the HTTP listener. Protobuf's classes are loaded by the first request. */
public record OtlpHttpService(Ingest ingest, OtlpTables tables) implements PathService {
  private static final String JSON = "application/json";
  private static final String PROTOBUF = "application/x-protobuf";

  @Override
  public List<String> paths() {
    return Stream.of(Signal.values()).map(signal -> signal.path).toList();
  }

  @Override
  public Reply add(Request request, Intake intake) throws Refusal {
    Signal signal = Signal.at(request.path());
    boolean protobuf = isProtobuf(request.contentType());
    if (!protobuf && !new ContentType(request.contentType()).mediaType().equals(JSON)) {
      throw Refusal.undecodable(
          "Content-Type must be %s or %s, not %s"
              .formatted(PROTOBUF, JSON, Text.quote(request.contentType())));
    }
    String namedTable = new Message("", null, request.headers(), request.body()).namedTable();
    ExportRequest export = new ExportRequest(ingest, tables, signal, namedTable, intake);
    if (protobuf) {
      export.add(new ProtoView(request.body()));
      return new Reply(PROTOBUF, export.protobufReply());
    }
    export.add(OtlpJson.toProtobuf(signal, request.body()));
    return new Reply(JSON, export.jsonReply());
  }

  /** A {@code google.rpc.Status}, whose code OTLP lets a server leave out. */
  @Override
  public Reply error(String contentType, int status, String message) {
    return isProtobuf(contentType)
        ? new Reply(PROTOBUF, new ProtoWriter().text(2, message).toByteArray())
        : new Reply(JSON, JsonObject.of("message", message).toBuffer().getBytes());
  }

  private static boolean isProtobuf(String contentType) {
    return Set.of(PROTOBUF, "application/protobuf")
        .contains(new ContentType(contentType).mediaType());
  }
}
