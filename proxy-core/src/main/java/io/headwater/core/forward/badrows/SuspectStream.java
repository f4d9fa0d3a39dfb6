package io.headwater.core.forward.badrows;

import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.pacing.StreamPool;
import io.headwater.core.model.TableName;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A second stream of a lane, for one suspect row. It opens while the rows ahead wait for their ack,
 * and its rejection leaves the lane's own stream open. It has a place in the {@code StreamPool}.
 */
final class SuspectStream {
  /** The newest record when it was asked for. It knows any column that was added before that. */
  final long coveredSequence;

  final long askedNanos;
  private final StreamPool pool;
  private final CompletableFuture<TableStream> stream = new CompletableFuture<>();
  private boolean isClosed;

  private SuspectStream(StreamPool pool, long coveredSequence, long askedNanos) {
    this.pool = pool;
    this.coveredSequence = coveredSequence;
    this.askedNanos = askedNanos;
  }

  /** Null if the pool or the link has no room for one now. */
  static @Nullable SuspectStream open(TableName table, ForwardContext context, StreamPool pool) {
    SuspectStream suspect =
        new SuspectStream(
            pool, context.progress(table).lastSequence(), context.scheduler().nanos());
    if (!pool.lend(suspect)) {
      return null;
    }
    context
        .scheduler()
        .whenDone(
            context.destination().open(table),
            result -> suspect.opened(result.result(), result.cause()));
    return suspect;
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
    pool.release(this);
  }

  private void opened(@Nullable TableStream open, Throwable failure) {
    pool.opened(this);
    if (open == null) {
      stream.completeExceptionally(failure);
    } else if (isClosed) {
      open.close();
    } else {
      stream.complete(open);
    }
  }
}
