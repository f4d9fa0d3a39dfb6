package io.headwater.core.forward.badrows;

import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.pacing.StreamPool;
import io.headwater.core.model.TableName;
import io.vertx.core.AsyncResult;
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

  private SuspectStream(TableName table, ForwardContext context, StreamPool pool) {
    this.pool = pool;
    this.coveredSequence = context.progress(table).lastSequence();
    this.askedNanos = context.scheduler().nanos();
  }

  /** Null if the pool or the link has no room for one now. */
  static @Nullable SuspectStream open(TableName table, ForwardContext context, StreamPool pool) {
    SuspectStream suspect = new SuspectStream(table, context, pool);
    if (!pool.lend(suspect)) {
      return null;
    }
    context.scheduler().whenDone(context.destination().open(table), suspect::opened);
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

  private void opened(AsyncResult<TableStream> result) {
    pool.opened(this);
    if (result.failed()) {
      stream.completeExceptionally(result.cause());
    } else if (isClosed) {
      result.result().close();
    } else {
      stream.complete(result.result());
    }
  }
}
