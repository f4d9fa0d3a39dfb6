package io.headwater.zerobus.flight;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import java.util.concurrent.CompletableFuture;

/** What one stream needs from its owner, and tells it. Called on the event loop; nothing blocks. */
public interface FlightTable {
  /**
   * How far a stream had got when it ended.
   *
   * @param hasConfirmed whether the server confirmed any row
   * @param wasDrained whether all that was written was confirmed
   * @param oldestBatchBytes the bytes of rows in the oldest unconfirmed batch, or 0
   */
  record Progress(boolean hasConfirmed, boolean wasDrained, long oldestBatchBytes) {}

  TableName name();

  TableSchema schema();

  TableEncoding encoding();

  /** A token for the table. Fails with a {@link DeliveryFailure}. */
  CompletableFuture<String> token();

  /** Reports a token that the server refused, so that it is not given out again. */
  void tokenRefused(String token);

  void confirmed(long rowBytes);

  /** Called once, when the stream ends or fails to open. Returns the failure for its futures. */
  DeliveryFailure ended(FlightFailure failure, Progress progress);
}
