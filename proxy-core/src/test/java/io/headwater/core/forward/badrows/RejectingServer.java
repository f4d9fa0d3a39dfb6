package io.headwater.core.forward.badrows;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.BadRows.Manner;
import io.headwater.core.testing.FakeDestination;
import io.headwater.core.testing.SimulatedClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** A server in simulated time that hides its schemas, and ends a stream for one bad row. */
final class RejectingServer extends FakeDestination {
  static final String REASON = "it does not decode";

  private static final long ACK_NANOS = Duration.ofMillis(150).toNanos();
  private static final long OPEN_NANOS = Duration.ofMillis(20).toNanos();

  final List<String> stored = new ArrayList<>();

  /** A stream keeps the one that it saw when it opened. */
  Predicate<String> isBad;

  long rejectionNanos = 1;
  int streams;

  private final SimulatedClock clock;
  private final Manner manner;
  private final DeliveryFailure rejection;

  RejectingServer(
      SimulatedClock clock, Manner manner, boolean isTextKnown, Predicate<String> isBad) {
    super(/* namesRejectedRows= */ false, /* isOverUplink= */ true);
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

    CompletableFuture<TableStream> opened = new CompletableFuture<>();
    TableStream stream = new RejectingStream(table, isBad);
    clock.after(OPEN_NANOS, () -> opened.complete(stream));
    return opened;
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return CompletableFuture.completedFuture(new SchemaAnswer(null, true));
  }

  private final class RejectingStream extends FakeStream {
    private final Predicate<String> rejects;

    RejectingStream(TableName table, Predicate<String> rejects) {
      super(table);
      this.rejects = rejects;
    }

    @Override
    protected void received(Pending batch) {
      boolean waits = manner == Manner.ACKS && pending.size() > 1;
      if (isRejected(batch) && !waits) {
        clock.after(rejectionNanos, this::reject);
      } else {
        clock.after(ACK_NANOS, this::answerOldest);
      }
    }

    @Override
    public void close() {
      super.close();
      pending.clear();
    }

    private boolean isRejected(Pending batch) {
      return batch.texts().stream().anyMatch(rejects);
    }

    private void answerOldest() {
      if (!pending.isEmpty() && isRejected(pending.element())) {
        reject();
      } else if (!pending.isEmpty()) {
        stored.addAll(pending.element().texts());
        acknowledgeOldest();
      }
    }

    private void reject() {
      if (manner == Manner.STORES_WITHOUT_ACK) {
        pending.stream()
            .takeWhile(batch -> !isRejected(batch))
            .forEach(batch -> stored.addAll(batch.texts()));
      }
      fail(rejection);
    }
  }
}
