package io.headwater.bigquery;

import com.google.api.gax.rpc.ApiCallContext;
import com.google.api.gax.rpc.ClientStream;
import com.google.api.gax.rpc.ResponseObserver;
import com.google.api.gax.rpc.StreamController;
import com.google.cloud.bigquery.storage.v1.AppendRowsRequest;
import com.google.cloud.bigquery.storage.v1.AppendRowsRequest.MissingValueInterpretation;
import com.google.cloud.bigquery.storage.v1.AppendRowsResponse;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import com.google.cloud.bigquery.storage.v1.ProtoRows;
import com.google.cloud.bigquery.storage.v1.RowError;
import io.grpc.Status;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One AppendRows call. A batch goes as one request or several, and BigQuery answers each in order.
 * One bad row voids its whole request, so the others are sent again, behind what is in flight.
 *
 * <p>All state belongs to the thread of {@code owner}, on which Google's client also calls back.
 */
final class AppendStream implements TableStream, ResponseObserver<AppendRowsResponse> {
  /** The bytes of a row's protobuf tag and length. */
  private static final int ROW_OVERHEAD_BYTES = 5;

  private final String name;
  private final RowEncoder encoder;
  private final RequestCompression compression;
  private final Executor owner;
  private final InFlightLimit inFlight;
  private final Function<Throwable, DeliveryFailure> explain;
  private final Deque<Batch> batches = new ArrayDeque<>();
  private final Deque<Request> requests = new ArrayDeque<>();
  private @Nullable ClientStream<AppendRowsRequest> call;
  private @Nullable StreamController controller;
  private @Nullable DeliveryFailure failure;
  private boolean described;

  private static final class Batch {
    final List<Row> rows;
    final CompletableFuture<List<RejectedRow>> result = new CompletableFuture<>();
    final List<RejectedRow> rejected = new ArrayList<>();
    int unanswered;

    Batch(List<Row> rows) {
      this.rows = rows;
    }
  }

  /** A request in flight. Its bytes are not kept: the rare resend encodes the rows again. */
  private record Request(Batch batch, List<Integer> indexes, int bytes) {
    boolean hasRowOf(RowError error) {
      return error.getIndex() >= 0 && error.getIndex() < indexes.size();
    }
  }

  AppendStream(
      String name,
      RowEncoder encoder,
      RequestCompression compression,
      Executor owner,
      InFlightLimit inFlight,
      Function<Throwable, DeliveryFailure> explain) {
    this.name = name;
    this.encoder = encoder;
    this.compression = compression;
    this.owner = owner;
    this.inFlight = inFlight;
    this.explain = explain;
  }

  void start(BigQueryWriteClient client, ApiCallContext context) {
    call = client.appendRowsCallable().splitCall(this, context);
  }

  @Override
  public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
    Batch batch = new Batch(rows);
    owner.execute(() -> inFlight.whenFree(() -> take(batch)));
    return batch.result;
  }

  @Override
  public WireCost wireCost() {
    return new WireCost(compression.wireShare(), 0);
  }

  private void take(Batch batch) {
    if (failure != null) {
      batch.result.completeExceptionally(failure);
      return;
    }
    batches.add(batch);
    try {
      append(batch, IntStream.range(0, batch.rows.size()).boxed().toList());
      completeAnswered();
    } catch (RuntimeException e) {
      fail(explain.apply(e));
    }
  }

  private void append(Batch batch, List<Integer> indexes) {
    ProtoRows.Builder rows = ProtoRows.newBuilder();
    List<Integer> taken = new ArrayList<>();
    Set<String> nulled = Set.of();
    int bytes = 0;
    for (int index : indexes) {
      RowEncoder.Encoded row;
      try {
        row = encoder.encode(batch.rows.get(index).json());
      } catch (UnfitException bad) {
        batch.rejected.add(new RejectedRow(index, bad.reason()));
        continue;
      }
      int size = row.bytes().size() + ROW_OVERHEAD_BYTES;
      // Null and absent look alike on the wire, and only a whole request can say which is meant.
      if (!taken.isEmpty()
          && (bytes + size > RowEncoder.MAX_BYTES || !row.nulled().equals(nulled))) {
        write(new Request(batch, taken, bytes), rows, nulled);
        rows = ProtoRows.newBuilder();
        taken = new ArrayList<>();
        bytes = 0;
      }
      rows.addSerializedRows(row.bytes());
      taken.add(index);
      nulled = row.nulled();
      bytes += size;
    }
    if (!taken.isEmpty()) {
      write(new Request(batch, taken, bytes), rows, nulled);
    }
  }

  private void write(Request request, ProtoRows.Builder rows, Set<String> nulled) {
    AppendRowsRequest.Builder message =
        AppendRowsRequest.newBuilder()
            .setDefaultMissingValueInterpretation(MissingValueInterpretation.DEFAULT_VALUE);
    for (String column : nulled) {
      message.putMissingValueInterpretations(column, MissingValueInterpretation.NULL_VALUE);
    }
    message.getProtoRowsBuilder().setRows(rows);
    if (!described) {
      described = true;
      message.setWriteStream(name).getProtoRowsBuilder().setWriterSchema(encoder.descriptor());
    }
    requests.add(request);
    inFlight.take(request.bytes());
    request.batch().unanswered++;
    List<Row> batchRows = request.batch().rows;
    compression.sending(
        request.indexes().stream().mapToLong(i -> batchRows.get(i).json().length).sum());
    Objects.requireNonNull(call).send(message.build());
  }

  @Override
  public void onStart(StreamController started) {
    controller = started;
  }

  @Override
  public void onResponse(AppendRowsResponse response) {
    if (failure != null) {
      return;
    }
    if (response.hasError() && response.getRowErrorsCount() == 0) {
      Status status = Status.fromCodeValue(response.getError().getCode());
      onError(status.withDescription(response.getError().getMessage()).asException());
      return;
    }
    Request request = requests.peek();
    List<RowError> errors = response.getRowErrorsList();
    if (request == null || !errors.stream().allMatch(request::hasRowOf)) {
      onError(
          Status.INTERNAL.withDescription("an answer for rows that were not sent").asException());
      return;
    }
    inFlight.release(requests.remove().bytes());
    if (!errors.isEmpty()) {
      resendGoodRows(request, errors);
    }
    request.batch().unanswered--;
    completeAnswered();
  }

  private void resendGoodRows(Request request, List<RowError> errors) {
    Set<Integer> good = new LinkedHashSet<>(request.indexes());
    for (RowError error : errors) {
      int index = request.indexes().get((int) error.getIndex());
      if (good.remove(index)) {
        String reason = Text.printable(Text.shorten(error.getMessage(), 1000));
        request.batch().rejected.add(new RejectedRow(index, "BigQuery refused it: " + reason));
      }
    }
    append(request.batch(), List.copyOf(good));
  }

  private void completeAnswered() {
    while (!batches.isEmpty() && batches.element().unanswered == 0) {
      Batch batch = batches.remove();
      batch.rejected.sort(Comparator.comparingInt(RejectedRow::index));
      batch.result.complete(batch.rejected);
    }
  }

  @Override
  public void onError(Throwable cause) {
    Status.Code code = Status.fromThrowable(cause).getCode();
    if (failure != null) {
      return;
    }
    if (code == Status.Code.ABORTED && batches.isEmpty()) {
      // BigQuery ends an idle connection with ABORTED.
      fail(BigQueryFailures.ended(true));
    } else if (code == Status.Code.UNAVAILABLE && batches.isEmpty() && described) {
      // Links often drop a quiet connection. If more is wrong, the next open says so.
      fail(explain.apply(cause).reopening(DeliveryFailure.Reopen.AT_ONCE));
    } else {
      fail(explain.apply(cause));
    }
  }

  @Override
  public void onComplete() {
    fail(BigQueryFailures.ended(batches.isEmpty()));
  }

  @Override
  public void close() {
    owner.execute(
        () -> {
          if (failure == null && batches.isEmpty()) {
            // A cancelled call would count as an error in the project's metrics.
            failure = BigQueryFailures.ended(true);
            Objects.requireNonNull(call).closeSend();
          } else {
            fail(BigQueryFailures.ended(false));
          }
        });
  }

  private void fail(DeliveryFailure cause) {
    if (failure != null) {
      return;
    }
    failure = cause;
    Objects.requireNonNull(controller).cancel();
    requests.forEach(request -> inFlight.release(request.bytes()));
    requests.clear();
    while (!batches.isEmpty()) {
      batches.remove().result.completeExceptionally(cause);
    }
  }
}
