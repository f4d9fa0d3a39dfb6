package io.headwater.core.forward.badrows;

import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.forward.LaneContext;
import io.headwater.core.model.TableName;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A second stream of a lane, for one suspect row. It opens while the rows ahead wait for their ack,
 * and its rejection leaves the lane's own stream open. It has a place in the {@code StreamPool}.
 */
public final class SuspectStream {
  /** The newest record when it was asked for. It knows any column that was added before that. */
  final long coveredSequence;

  final long askedNanos;
  private final LaneContext outlet;
  private final CompletableFuture<TableStream> stream = new CompletableFuture<>();
  private boolean isClosed;

  private SuspectStream(LaneContext outlet, long coveredSequence) {
    this.outlet = outlet;
    this.coveredSequence = coveredSequence;
    this.askedNanos = outlet.scheduler().nanos();
  }

  /** Null if the pool or the link has no room for one now. */
  static @Nullable SuspectStream open(TableName table, LaneContext outlet, long lastSequence) {
    SuspectStream spare = new SuspectStream(outlet, lastSequence);
    if (!outlet.pool().lend(spare)) {
      return null;
    }
    Future.fromCompletionStage(outlet.destination().open(table))
        .onComplete(
            result ->
                outlet.scheduler().execute(() -> spare.opened(result.result(), result.cause())));
    return spare;
  }

  /** A failure to open is reported here. The window's ack timeout covers an open that hangs. */
  CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
    return stream.thenCompose(open -> open.send(rows));
  }

  void close() {
    isClosed = true;
    if (stream.isDone() && !stream.isCompletedExceptionally()) {
      stream.join().close();
    }
    outlet.pool().takeBack(this);
  }

  private void opened(@Nullable TableStream open, Throwable failure) {
    outlet.pool().opened(this);
    if (open == null) {
      stream.completeExceptionally(failure);
    } else if (isClosed) {
      open.close();
    } else {
      stream.complete(open);
    }
  }
}
