package io.headwater.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Destination.DestinationTraits;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What all destinations in memory share: streams that hold their batches until they are answered,
 * and counts. Each kind says when a stream opens and a batch is answered. Its lock guards all.
 */
public abstract class FakeDestination implements Destination {
  public final List<FakeStream> openStreams = new ArrayList<>();
  public int mostOpenStreams;
  public int batches;

  public DestinationTraits traits;

  /** A batch that waits for its answer. */
  public record Pending(List<Row> rows, CompletableFuture<List<RejectedRow>> answer) {
    public List<String> texts() {
      return rows.stream().map(row -> new String(row.json(), UTF_8)).toList();
    }
  }

  protected FakeDestination(boolean namesRejectedRows, boolean isOverUplink) {
    traits =
        new DestinationTraits(Sizes.MB, namesRejectedRows, isOverUplink, /* timeColumn= */ null);
  }

  public static DeliveryFailure failure(Problem problem) {
    return new DeliveryFailure(problem, "scripted", "Mend it.");
  }

  @Override
  public DestinationTraits traits() {
    return traits;
  }

  @Override
  public synchronized void close() {
    openStreams.clear();
  }

  /** A stream, which counts as open from when it is made. */
  public abstract class FakeStream implements TableStream {
    public final TableName table;
    public final Deque<Pending> pending = new ArrayDeque<>();
    private @Nullable DeliveryFailure ending;

    protected FakeStream(TableName table) {
      this.table = table;
      openStreams.add(this);
      mostOpenStreams = Math.max(mostOpenStreams, openStreams.size());
    }

    /** A batch has joined {@link #pending}. */
    protected abstract void received(Pending batch);

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
      synchronized (FakeDestination.this) {
        if (ending != null) {
          return CompletableFuture.failedFuture(ending);
        }
        batches++;
        Pending batch = new Pending(rows, new CompletableFuture<>());
        pending.add(batch);
        received(batch);
        return batch.answer();
      }
    }

    @Override
    public void close() {
      synchronized (FakeDestination.this) {
        openStreams.remove(this);
      }
    }

    public boolean isOpen() {
      return openStreams.contains(this);
    }

    public void acknowledgeOldest() {
      pending.remove().answer().complete(List.of());
    }

    /** Fails the batches that wait, and all later ones. */
    public void fail(DeliveryFailure failure) {
      ending = failure;
      while (!pending.isEmpty()) {
        pending.remove().answer().completeExceptionally(failure);
      }
    }
  }
}
