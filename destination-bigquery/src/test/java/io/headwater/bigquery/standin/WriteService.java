package io.headwater.bigquery.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.bigquery.storage.v1.AppendRowsRequest;
import com.google.cloud.bigquery.storage.v1.AppendRowsResponse;
import com.google.cloud.bigquery.storage.v1.GetWriteStreamRequest;
import com.google.cloud.bigquery.storage.v1.RowError;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.WriteStream;
import com.google.cloud.bigquery.storage.v1.WriteStreamView;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.InvalidProtocolBufferException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import io.vertx.grpc.server.GrpcServerRequest;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Storage Write API's two calls, with the tables and faults. One event loop owns it. */
final class WriteService {
  private static final String SERVICE = "google.cloud.bigquery.storage.v1.BigQueryWrite/";
  private static final int MAX_REQUEST_BYTES = 10_000_000;
  private static final Pattern DEFAULT_STREAM =
      Pattern.compile("projects/([^/]+)/datasets/([^/]+)/tables/([^/]+)(?:/streams)?/_default");

  final Map<String, List<TableFieldSchema>> tables = new HashMap<>();
  final List<BigQueryStandIn.StoredRow> rows = new ArrayList<>();
  final Set<Append> open = new LinkedHashSet<>();
  Consumer<BigQueryStandIn.StoredRow> onRow = rows::add;
  Predicate<String> isAuthorized = header -> true;
  Duration ackDelay = Duration.ZERO;
  Refusal callRefusal;
  Refusal appendRefusal;
  boolean holdAcks;
  boolean silent;
  int opened;
  int mostOpen;
  int schemaRequests;
  long requests;
  long gzipRequests;
  int largestRequest;

  private final Vertx vertx;

  record Refusal(GrpcStatus status, String message) {}

  private record Waiting(AppendRowsRequest request, long dueNanos) {}

  WriteService(Vertx vertx) {
    this.vertx = vertx;
  }

  GrpcServer handler() {
    GrpcServerOptions options = new GrpcServerOptions().setMaxMessageSize(4L * MAX_REQUEST_BYTES);
    return GrpcServer.server(vertx, options).callHandler(this::begin);
  }

  private void begin(GrpcServerRequest<Buffer, Buffer> call) {
    call.exceptionHandler(ignored -> {});
    if (callRefusal != null) {
      refuse(call, callRefusal.status(), callRefusal.message());
    } else if (!isAuthorized.test(call.headers().get("authorization"))) {
      refuse(call, GrpcStatus.UNAUTHENTICATED, "Request had invalid authentication credentials.");
    } else if (call.fullMethodName().equals(SERVICE + "GetWriteStream")) {
      call.handler(message -> describe(call, message));
    } else if (call.fullMethodName().equals(SERVICE + "AppendRows")) {
      new Append(call).start();
    } else {
      refuse(call, GrpcStatus.UNIMPLEMENTED, "The stand-in serves only the default stream.");
    }
  }

  private void describe(GrpcServerRequest<Buffer, Buffer> call, Buffer message) {
    schemaRequests++;
    try {
      GetWriteStreamRequest request = GetWriteStreamRequest.parseFrom(message.getBytes());
      List<TableFieldSchema> columns = tables.get(tableOf(request.getName()));
      if (columns == null) {
        refuse(call, GrpcStatus.NOT_FOUND, "Requested entity was not found.");
        return;
      }
      WriteStream.Builder stream = WriteStream.newBuilder().setName(request.getName());
      if (request.getView() == WriteStreamView.FULL) {
        stream.getTableSchemaBuilder().addAllFields(columns);
      }
      call.response().end(Buffer.buffer(stream.build().toByteArray()));
    } catch (InvalidProtocolBufferException e) {
      refuse(call, GrpcStatus.INVALID_ARGUMENT, e.getMessage());
    }
  }

  private static String tableOf(String stream) {
    Matcher name = DEFAULT_STREAM.matcher(stream);
    return name.matches() ? name.replaceFirst("$1.$2.$3") : "";
  }

  private static void refuse(
      GrpcServerRequest<Buffer, Buffer> call, GrpcStatus status, String why) {
    call.response().status(status).statusMessage(why).end();
  }

  /** One AppendRows call. */
  final class Append {
    private final GrpcServerRequest<Buffer, Buffer> call;
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private final int number = ++opened;
    private String table;
    private RowReader reader;
    private boolean silenced;

    Append(GrpcServerRequest<Buffer, Buffer> call) {
      this.call = call;
    }

    void start() {
      open.add(this);
      mostOpen = Math.max(mostOpen, open.size());
      call.handler(this::take);
      call.endHandler(ignored -> end(GrpcStatus.OK, ""));
      call.errorHandler(ignored -> open.remove(this));
      call.exceptionHandler(ignored -> open.remove(this));
      call.response().exceptionHandler(ignored -> open.remove(this));
    }

    void end(GrpcStatus status, String why) {
      if (open.remove(this)) {
        refuse(call, status, why);
      }
    }

    private void take(Buffer message) {
      requests++;
      gzipRequests += "gzip".equals(call.headers().get("grpc-encoding")) ? 1 : 0;
      largestRequest = Math.max(largestRequest, message.length());
      silenced |= silent;
      try {
        AppendRowsRequest request =
            AppendRowsRequest.parseFrom(message.getBytes(), RowReader.EXTENSIONS);
        if (message.length() > MAX_REQUEST_BYTES || request.hasOffset()) {
          end(GrpcStatus.INVALID_ARGUMENT, "The request is too large, or has an offset.");
        } else if (table == null && !isRouted(request)) {
          end(
              GrpcStatus.INVALID_ARGUMENT,
              "The first request and the header must name the stream.");
        } else {
          // Also on a silent stream, whose later requests name no stream.
          if (table == null) {
            table = tableOf(request.getWriteStream());
            reader = new RowReader(request.getProtoRows().getWriterSchema());
          }
          if (!silenced) {
            waiting.add(new Waiting(request, System.nanoTime() + ackDelay.toNanos()));
            answerDue();
          }
        }
      } catch (InvalidProtocolBufferException | DescriptorValidationException e) {
        end(GrpcStatus.INVALID_ARGUMENT, e.getMessage());
      }
    }

    private boolean isRouted(AppendRowsRequest request) {
      return ("write_stream=" + URLEncoder.encode(request.getWriteStream(), UTF_8))
          .equals(call.headers().get("x-goog-request-params"));
    }

    void answerDue() {
      while (open.contains(this) && !holdAcks && !waiting.isEmpty()) {
        long waitNanos = waiting.element().dueNanos() - System.nanoTime();
        if (waitNanos > 0) {
          vertx.setTimer(1 + TimeUnit.NANOSECONDS.toMillis(waitNanos), timer -> answerDue());
          return;
        }
        call.response().write(Buffer.buffer(store(waiting.remove().request()).toByteArray()));
      }
    }

    private AppendRowsResponse store(AppendRowsRequest request) {
      AppendRowsResponse.Builder response = AppendRowsResponse.newBuilder();
      List<TableFieldSchema> columns = tables.get(table);
      if (appendRefusal != null) {
        return error(response, appendRefusal.status(), appendRefusal.message());
      }
      if (columns == null) {
        return error(response, GrpcStatus.NOT_FOUND, "Requested entity was not found.");
      }
      if (!reader.extraFields(columns).isEmpty()) {
        return error(
            response,
            GrpcStatus.INVALID_ARGUMENT,
            "Input schema has more fields than BigQuery schema: " + reader.extraFields(columns));
      }
      List<ByteString> sent = request.getProtoRows().getRows().getSerializedRowsList();
      List<String> good = new ArrayList<>();
      for (int index = 0; index < sent.size(); index++) {
        try {
          good.add(reader.read(sent.get(index), columns, request));
        } catch (IllegalArgumentException bad) {
          response
              .addRowErrorsBuilder()
              .setIndex(index)
              .setCode(RowError.RowErrorCode.FIELDS_ERROR)
              .setMessage(bad.getMessage());
        }
      }
      if (response.getRowErrorsCount() > 0 || sent.isEmpty()) {
        return error(response, GrpcStatus.INVALID_ARGUMENT, "Errors found while processing rows.");
      }
      good.forEach(json -> onRow.accept(new BigQueryStandIn.StoredRow(table, json, number)));
      return response.setAppendResult(AppendRowsResponse.AppendResult.getDefaultInstance()).build();
    }
  }

  private static AppendRowsResponse error(
      AppendRowsResponse.Builder response, GrpcStatus status, String message) {
    response.getErrorBuilder().setCode(status.code).setMessage(message);
    return response.build();
  }
}
