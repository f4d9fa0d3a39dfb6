package io.headwater.zerobus.metered;

import io.headwater.core.concurrent.Completions;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.DeliveryFailure.Reopen;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An SDK stream of a table on a metered link. Once Arrow is due again it sends no more, and ends
 * with a routine failure when it is drained. The forwarder's window bounds the futures held here.
 */
final class FallbackStream implements TableStream {
  private final TableStream json;
  private final TransportChoice choice;
  private final @Nullable TableSchema schema;

  // Guarded by this.
  private final List<CompletableFuture<List<RejectedRow>>> unsent = new ArrayList<>();
  private int inFlight;
  private boolean hasSent;
  private boolean isReturning;
  private DeliveryFailure ending = backToArrow();

  /** With no schema, the stream never goes back to Arrow by itself. */
  FallbackStream(TableStream json, TransportChoice choice, @Nullable TableSchema schema) {
    this.json = json;
    this.choice = choice;
    this.schema = schema;
  }

  static DeliveryFailure backToArrow() {
    return new DeliveryFailure(Problem.OTHER, "The table goes back to Arrow", "Nothing to do.")
        .reopening(Reopen.AT_ONCE);
  }

  @Override
  public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
    CompletableFuture<List<RejectedRow>> done = new CompletableFuture<>();
    synchronized (this) {
      // Always send the first batch, so that even the shortest period on JSON makes progress.
      isReturning |= hasSent && schema != null && choice.isArrowDue(schema);
      if (isReturning && inFlight == 0) {
        return CompletableFuture.failedFuture(ending);
      }
      if (isReturning) {
        unsent.add(done);
        return done;
      }
      hasSent = true;
      inFlight++;
    }
    choice.jsonSent(Row.bytesOf(rows));
    Completions.whenDone(
        json.send(rows),
        rejected -> {
          choice.jsonConfirmed();
          done.complete(rejected);
          answered(null);
        },
        thrown -> {
          DeliveryFailure failure = DeliveryFailure.from(thrown);
          if (failure.problem().kind() == DeliveryFailure.Kind.BAD_ROW) {
            choice.jsonRowRejected();
          } else {
            choice.jsonFailed();
          }
          done.completeExceptionally(failure);
          answered(failure);
        });
    return done;
  }

  /** Counts the rows twice, so that the SDK leaves memory for the Flight client. */
  @Override
  public long heldBytes(long unconfirmedRowBytes) {
    return 2 * unconfirmedRowBytes;
  }

  @Override
  public void close() {
    json.close();
  }

  private void answered(@Nullable DeliveryFailure failure) {
    List<CompletableFuture<List<RejectedRow>>> failing;
    DeliveryFailure why;
    synchronized (this) {
      ending = failure == null ? ending : failure;
      if (--inFlight > 0) {
        return;
      }
      why = ending;
      failing = List.copyOf(unsent);
      unsent.clear();
    }
    failing.forEach(batch -> batch.completeExceptionally(why));
  }
}
