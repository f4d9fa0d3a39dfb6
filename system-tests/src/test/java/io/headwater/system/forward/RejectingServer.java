package io.headwater.system.forward;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.DestinationTraits;
import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.RowEncoding;
import io.headwater.core.destination.SchemaAnswer;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** A server in simulated time that hides its schemas, and ends a stream for one bad row. */
final class RejectingServer implements Destination {
  static final String REASON = "it does not decode";

  private static final long ACK_NANOS = Duration.ofMillis(150).toNanos();
  private static final long OPEN_NANOS = Duration.ofMillis(20).toNanos();

  /** What becomes of the batches ahead of a bad one. */
  enum Manner {
    ACKS,
    DROPS,
    STORES_WITHOUT_ACK
  }

  private record Pending(List<String> rows, CompletableFuture<List<RejectedRow>> answer) {}

  final List<String> stored = new ArrayList<>();

  /** A stream keeps the one that it saw when it opened. */
  Predicate<String> isBad;

  long rejectionNanos = 1;
  int streams;
  int openStreams;
  int mostOpenStreams;
  long rowsReceived;
  private final SimulatedClock clock;
  private final Manner manner;
  private final DeliveryFailure rejection;

  RejectingServer(
      SimulatedClock clock, Manner manner, boolean isTextKnown, Predicate<String> isBad) {
    this.clock = clock;
    this.manner = manner;
    this.isBad = isBad;
    this.rejection =
        new DeliveryFailure(
            isTextKnown ? DeliveryFailure.Problem.BAD_ROW : DeliveryFailure.Problem.SUSPECT_ROW,
            REASON,
            "Mend it.");
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    streams++;
    mostOpenStreams = Math.max(mostOpenStreams, ++openStreams);
    CompletableFuture<TableStream> opened = new CompletableFuture<>();
    TableStream stream = new OpenStream(isBad);
    clock.after(OPEN_NANOS, () -> opened.complete(stream));
    return opened;
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return CompletableFuture.completedFuture(new SchemaAnswer(null, true));
  }

  @Override
  public DestinationTraits traits() {
    return new DestinationTraits(RowEncoding.COMPACT, Sizes.MB, false, true);
  }

  @Override
  public void close() {
    // It holds nothing.
  }

  private final class OpenStream implements TableStream {
    private final Predicate<String> rejects;
    private final Deque<Pending> pending = new ArrayDeque<>();
    private boolean hasFailed;

    OpenStream(Predicate<String> rejects) {
      this.rejects = rejects;
    }

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
      rowsReceived += rows.size();
      if (hasFailed) {
        return CompletableFuture.failedFuture(rejection);
      }
      List<String> texts = rows.stream().map(row -> new String(row.json(), UTF_8)).toList();
      Pending batch = new Pending(texts, new CompletableFuture<>());
      boolean waits = manner == Manner.ACKS && !pending.isEmpty();
      pending.add(batch);
      if (isRejected(batch) && !waits) {
        clock.after(rejectionNanos, this::fail);
      } else {
        clock.after(ACK_NANOS, this::answerOldest);
      }
      return batch.answer();
    }

    @Override
    public void close() {
      openStreams--;
      pending.clear();
    }

    private boolean isRejected(Pending batch) {
      return batch.rows().stream().anyMatch(rejects);
    }

    private void answerOldest() {
      if (!pending.isEmpty() && isRejected(pending.element())) {
        fail();
      } else if (!pending.isEmpty()) {
        stored.addAll(pending.element().rows());
        pending.remove().answer().complete(List.of());
      }
    }

    private void fail() {
      hasFailed = true;
      if (manner == Manner.STORES_WITHOUT_ACK) {
        pending.stream()
            .takeWhile(batch -> !isRejected(batch))
            .forEach(batch -> stored.addAll(batch.rows()));
      }
      while (!pending.isEmpty()) {
        pending.remove().answer().completeExceptionally(rejection);
      }
    }
  }
}
