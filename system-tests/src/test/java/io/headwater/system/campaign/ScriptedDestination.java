package io.headwater.system.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.DestinationTraits;
import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.RowEncoding;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A destination in memory that answers only when told. It names a row that is marked {@link #NAMED}
 * as bad. For one marked {@link #UNNAMED} it ends the stream, and says only that some row was bad.
 */
final class ScriptedDestination implements Destination {
  static final String NAMED = "\"bad\":\"named\"";
  static final String UNNAMED = "\"bad\":\"unnamed\"";

  private static final long BATCH_WAIT_MILLIS = 5;

  private final BiConsumer<TableName, String> onRow;
  private final List<OpenStream> streams = new ArrayList<>();
  private int opensToRefuse;

  private record Pending(List<String> rows, CompletableFuture<List<RejectedRow>> answer) {
    boolean endsTheStream() {
      return rows.stream().anyMatch(row -> row.contains(UNNAMED));
    }
  }

  ScriptedDestination(BiConsumer<TableName, String> onRow) {
    this.onRow = onRow;
  }

  @Override
  public synchronized CompletableFuture<TableStream> open(TableName table) {
    if (opensToRefuse > 0) {
      opensToRefuse--;
      return CompletableFuture.failedFuture(failure(DeliveryFailure.Problem.TABLE));
    }
    OpenStream stream = new OpenStream(table);
    streams.add(stream);
    return CompletableFuture.completedFuture(stream);
  }

  @Override
  public DestinationTraits traits() {
    return new DestinationTraits(RowEncoding.COMPACT, Sizes.MB, true, false);
  }

  @Override
  public void close() {
    // It holds nothing, and acts only when told.
  }

  synchronized void refuseOpens(int count) {
    opensToRefuse = count;
  }

  /** Answers a stream's oldest batch, or rejects the stream for a later one, if one comes soon. */
  synchronized void answer(Random random) throws InterruptedException {
    if (busyStreams().isEmpty()) {
      wait(BATCH_WAIT_MILLIS);
    }
    List<OpenStream> busy = busyStreams();
    if (busy.isEmpty()) {
      return;
    }
    OpenStream stream = busy.get(random.nextInt(busy.size()));
    if (stream.pending.element().endsTheStream()
        || (stream.pending.stream().anyMatch(Pending::endsTheStream) && random.nextBoolean())) {
      stream.end(DeliveryFailure.Problem.BAD_ROW, random);
    } else {
      Pending oldest = stream.pending.remove();
      oldest.answer().complete(stream.store(oldest));
    }
  }

  /** Ends an open stream with any problem that is not a row's. */
  synchronized void failAStream(Random random) {
    List<DeliveryFailure.Problem> problems =
        Stream.of(DeliveryFailure.Problem.values())
            .filter(problem -> problem.kind() != DeliveryFailure.Kind.BAD_ROW)
            .toList();
    if (!streams.isEmpty()) {
      streams
          .get(random.nextInt(streams.size()))
          .end(problems.get(random.nextInt(problems.size())), random);
    }
  }

  private List<OpenStream> busyStreams() {
    return streams.stream().filter(stream -> !stream.pending.isEmpty()).toList();
  }

  private static DeliveryFailure failure(DeliveryFailure.Problem problem) {
    return new DeliveryFailure(problem, "scripted", "None.");
  }

  private final class OpenStream implements TableStream {
    private final TableName table;
    private final Deque<Pending> pending = new ArrayDeque<>();
    private @Nullable DeliveryFailure ending;

    OpenStream(TableName table) {
      this.table = table;
    }

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
      synchronized (ScriptedDestination.this) {
        if (ending != null) {
          return CompletableFuture.failedFuture(ending);
        }
        List<String> texts = rows.stream().map(row -> new String(row.json(), UTF_8)).toList();
        pending.add(new Pending(texts, new CompletableFuture<>()));
        ScriptedDestination.this.notifyAll();
        return pending.getLast().answer();
      }
    }

    @Override
    public void close() {
      synchronized (ScriptedDestination.this) {
        streams.remove(this);
      }
    }

    List<RejectedRow> store(Pending batch) {
      List<RejectedRow> rejected = new ArrayList<>();
      for (int index = 0; index < batch.rows().size(); index++) {
        String row = batch.rows().get(index);
        if (row.contains(NAMED)) {
          rejected.add(new RejectedRow(index, "scripted"));
        } else {
          onRow.accept(table, row);
        }
      }
      return rejected;
    }

    /** Some of the batches ahead of any bad one are stored, though they get no ack. */
    void end(DeliveryFailure.Problem problem, Random random) {
      pending.stream()
          .limit(random.nextInt(pending.size() + 1))
          .takeWhile(batch -> !batch.endsTheStream())
          .forEach(this::store);
      ending = failure(problem);
      pending.forEach(batch -> batch.answer().completeExceptionally(ending));
      close();
    }
  }
}
