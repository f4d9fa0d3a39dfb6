package io.headwater.core.testing;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * A destination in memory that answers only when told. It names a row that is marked {@link #NAMED}
 * as bad. For one marked {@link #UNNAMED} it ends the stream, and says only that some row was bad.
 */
final class ScriptedDestination extends FakeDestination {
  static final String NAMED = "\"bad\":\"named\"";
  static final String UNNAMED = "\"bad\":\"unnamed\"";
  private static final long BATCH_WAIT_MILLIS = 5;

  private final BiConsumer<TableName, String> onRow;
  private int opensToRefuse;

  ScriptedDestination(BiConsumer<TableName, String> onRow) {
    super(/* namesRejectedRows= */ true, /* isOverUplink= */ false);
    this.onRow = onRow;
  }

  @Override
  public synchronized CompletableFuture<TableStream> open(TableName table) {
    if (opensToRefuse > 0) {
      opensToRefuse--;
      return CompletableFuture.failedFuture(failure(Problem.TABLE));
    }
    return CompletableFuture.completedFuture(
        new FakeStream(table) {
          @Override
          protected void received(Pending batch) {
            ScriptedDestination.this.notifyAll();
          }
        });
  }

  synchronized void refuseOpens(int count) {
    opensToRefuse = count;
  }

  /** Answers a stream's oldest batch, or rejects the stream for a later one, if one comes soon. */
  synchronized void answer(Random random) throws InterruptedException {
    if (busyStreams().isEmpty()) {
      wait(BATCH_WAIT_MILLIS);
    }
    List<FakeStream> busy = busyStreams();
    if (busy.isEmpty()) {
      return;
    }
    FakeStream stream = busy.get(random.nextInt(busy.size()));
    if (endsTheStream(stream.pending.element())
        || (stream.pending.stream().anyMatch(this::endsTheStream) && random.nextBoolean())) {
      end(stream, Problem.BAD_ROW, random);
    } else {
      Pending oldest = stream.pending.remove();
      oldest.answer().complete(store(stream.table, oldest));
    }
  }

  /** Ends an open stream with any problem that is not a row's. */
  synchronized void failAStream(Random random) {
    List<Problem> problems =
        Stream.of(Problem.values())
            .filter(problem -> problem.kind() != DeliveryFailure.Kind.BAD_ROW)
            .toList();
    if (!openStreams.isEmpty()) {
      FakeStream stream = openStreams.get(random.nextInt(openStreams.size()));
      end(stream, problems.get(random.nextInt(problems.size())), random);
    }
  }

  private List<FakeStream> busyStreams() {
    return openStreams.stream().filter(stream -> !stream.pending.isEmpty()).toList();
  }

  private boolean endsTheStream(Pending batch) {
    return batch.texts().stream().anyMatch(row -> row.contains(UNNAMED));
  }

  private List<RejectedRow> store(TableName table, Pending batch) {
    List<String> rows = batch.texts();
    List<RejectedRow> rejected = new ArrayList<>();
    for (int index = 0; index < rows.size(); index++) {
      if (rows.get(index).contains(NAMED)) {
        rejected.add(new RejectedRow(index, "scripted"));
      } else {
        onRow.accept(table, rows.get(index));
      }
    }
    return rejected;
  }

  /** Some of the batches ahead of any bad one are stored, though they get no ack. */
  private void end(FakeStream stream, Problem problem, Random random) {
    stream.pending.stream()
        .limit(random.nextInt(stream.pending.size() + 1))
        .takeWhile(batch -> !endsTheStream(batch))
        .forEach(batch -> store(stream.table, batch));
    stream.fail(failure(problem));
    stream.close();
  }
}
