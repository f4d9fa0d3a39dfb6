package io.headwater.system.standin;

import com.google.protobuf.InvalidProtocolBufferException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import io.vertx.grpc.server.GrpcServerRequest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The gRPC side: it admits streams, reads their messages and counts them. */
final class IngestService {
  private static final String METHOD = "databricks.zerobus.Zerobus/EphemeralStream";
  private static final int MAX_MESSAGE_BYTES = 10_485_760;

  private final Vertx vertx;
  private final Workspace workspace;
  private final Faults faults;
  private final WorkspaceApi api;
  private final Set<IngestStream> open = new LinkedHashSet<>();
  private int opened;
  private int mostOpen;
  private long batchesReceived;
  private int mostUnacknowledged;

  IngestService(Vertx vertx, Workspace workspace, Faults faults, WorkspaceApi api) {
    this.vertx = vertx;
    this.workspace = workspace;
    this.faults = faults;
    this.api = api;
  }

  GrpcServer handler() {
    // Above our own limit, so that an oversize message gets Zerobus's status.
    GrpcServerOptions options = new GrpcServerOptions().setMaxMessageSize(4L * MAX_MESSAGE_BYTES);
    return GrpcServer.server(vertx, options).callHandler(request -> new Call(request).begin());
  }

  void forEachStream(Consumer<IngestStream> action) {
    List.copyOf(open).forEach(action);
  }

  ZerobusStandIn.Counts counts() {
    return new ZerobusStandIn.Counts(
        opened, open.size(), mostOpen, api.tokensMinted(), batchesReceived, mostUnacknowledged);
  }

  /** One call, which becomes a stream if its first message is accepted. */
  private final class Call {
    private final GrpcServerRequest<Buffer, Buffer> request;
    private @Nullable IngestStream stream;
    private boolean refused;

    Call(GrpcServerRequest<Buffer, Buffer> request) {
      this.request = request;
    }

    void begin() {
      request.handler(this::onMessage);
      request.endHandler(ignored -> end(new Ending(GrpcStatus.OK, "")));
      request.errorHandler(ignored -> lost());
      request.exceptionHandler(ignored -> lost());
      request.response().exceptionHandler(ignored -> lost());
      // The SDK sends nothing until it has the response's headers.
      request.response().writeHead();
    }

    private void onMessage(Buffer message) {
      if (refused) {
        return;
      }
      if (message.length() > MAX_MESSAGE_BYTES) {
        end(
            new Ending(
                GrpcStatus.OUT_OF_RANGE,
                "Message too large: "
                    + message.length()
                    + " bytes, the limit is "
                    + MAX_MESSAGE_BYTES));
        return;
      }
      try {
        Wire.Request parsed = Wire.parse(message);
        if (stream != null && parsed instanceof Wire.Ingest batch) {
          batchesReceived++;
          stream.take(batch);
          mostUnacknowledged = Math.max(mostUnacknowledged, stream.unacknowledged());
          stream.acknowledgeDue();
        } else if (stream == null && parsed instanceof Wire.Create create) {
          create(create);
        } else {
          end(new Ending(GrpcStatus.INVALID_ARGUMENT, "A stream starts with one create message."));
        }
      } catch (InvalidProtocolBufferException e) {
        end(new Ending(GrpcStatus.INVALID_ARGUMENT, e.getMessage()));
      }
    }

    private void create(Wire.Create create) {
      Ending refusal = faults.openRefusal == null ? refusal(create) : faults.openRefusal;
      if (refusal != null) {
        end(refusal);
      } else if (!faults.hangOpens) {
        stream =
            new IngestStream(
                vertx, workspace, faults, create.table(), ++opened, request.response());
        open.add(stream);
        mostOpen = Math.max(mostOpen, open.size());
        stream.start(open::remove);
      }
    }

    private @Nullable Ending refusal(Wire.Create create) {
      String scope = api.scope(request.headers().get("authorization"));
      if (!request.fullMethodName().equals(METHOD) || !create.json()) {
        return new Ending(GrpcStatus.UNIMPLEMENTED, "The stand-in serves only streams of JSON.");
      }
      if (scope == null) {
        return new Ending(GrpcStatus.UNAUTHENTICATED, "Invalid token.");
      }
      if (!create.table().equals(request.headers().get("x-databricks-zerobus-table-name"))) {
        return new Ending(GrpcStatus.INVALID_ARGUMENT, "The table header names another table.");
      }
      if (!scope.equalsIgnoreCase(create.table())) {
        return Ending.numbered(GrpcStatus.PERMISSION_DENIED, "The token lacks MODIFY.", 3);
      }
      return workspace.schema(create.table()) == null
          ? new Ending(GrpcStatus.NOT_FOUND, "No such table.")
          : null;
    }

    private void end(Ending ending) {
      if (stream != null) {
        stream.end(ending);
      } else if (!refused) {
        refused = true;
        request.response().status(ending.status()).statusMessage(ending.message()).end();
      }
    }

    private void lost() {
      refused = true;
      if (stream != null) {
        stream.lost();
      }
    }
  }
}
