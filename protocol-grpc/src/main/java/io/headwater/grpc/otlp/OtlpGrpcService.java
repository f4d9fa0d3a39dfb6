package io.headwater.grpc.otlp;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.grpc.server.GrpcService;
import io.vertx.grpc.common.GrpcStatus;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** OTLP's three {@code Export} methods. */
public record OtlpGrpcService(Ingest ingest, OtlpTables tables) implements GrpcService {

  @Override
  public List<String> methods() {
    return Stream.of(Signal.values()).map(signal -> signal.method).toList();
  }

  @Override
  public boolean isStreaming() {
    return false;
  }

  @Override
  public CallHandler open(String method, String table, String client) {
    return new ExportCall(Signal.at(method), table);
  }

  /** Maps a refusal. Exporters retry UNAVAILABLE, and RESOURCE_EXHAUSTED only with a RetryInfo. */
  @Override
  public GrpcStatus statusOf(Refusal.Kind kind) {
    return switch (kind) {
      case UNDECODABLE, NO_TABLE -> GrpcStatus.INVALID_ARGUMENT;
      case UNAUTHENTICATED -> GrpcStatus.UNAUTHENTICATED;
      case FORBIDDEN -> GrpcStatus.PERMISSION_DENIED;
      case TOO_LARGE -> GrpcStatus.RESOURCE_EXHAUSTED;
      case FULL, UNAVAILABLE -> GrpcStatus.UNAVAILABLE;
    };
  }

  private final class ExportCall implements CallHandler {
    private final Signal signal;
    private final String table;
    private boolean hadMessage;
    private List<byte[]> replies = List.of();

    ExportCall(Signal signal, String table) {
      this.signal = signal;
      this.table = table;
    }

    @Override
    public @Nullable Refusal add(byte[] message, Intake intake) throws Refusal {
      if (hadMessage) {
        throw Refusal.undecodable("Export takes one message");
      }
      hadMessage = true;
      ExportRequest export = new ExportRequest(ingest, tables, signal, table, intake);
      try {
        export.add(new ProtoView(message));
      } catch (Refusal why) {
        if (export.cameFromIntake(why)) {
          return why;
        }
        throw why;
      }
      replies = List.of(export.protobufReply());
      return null;
    }

    @Override
    public List<byte[]> takeReplies() {
      List<byte[]> taken = replies;
      replies = List.of();
      return taken;
    }
  }
}
