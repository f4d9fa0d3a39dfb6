package io.headwater.core.destination;

import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A database or service that takes rows. An implementation only carries them: retrying, batching,
 * deadlines and the number of open streams belong to the forwarder. Only {@link #close} may block.
 */
public interface Destination extends AutoCloseable {
  /**
   * Opens a stream to one table. Fails with a {@link DeliveryFailure}. The forwarder may stop
   * waiting; it then abandons the stream if one opens after all.
   */
  CompletableFuture<TableStream> open(TableName table);

  /**
   * Opens a stream for rows that are fitted to a schema, which is null if hidden. The destination
   * may then choose a cheaper transport, and so the open or the stream may end with a {@link
   * DeliveryFailure#isRoutine routine} failure.
   */
  default CompletableFuture<TableStream> open(TableName table, @Nullable TableSchema schema) {
    return open(table);
  }

  /**
   * How a table's rows travel; null if there is no choice, or none was made yet. Any thread may
   * ask.
   */
  default @Nullable TableTransport transport(TableName table) {
    return null;
  }

  /** Reads a table's schema. Fails with a {@link DeliveryFailure}. By default it takes any row. */
  default CompletableFuture<SchemaAnswer> schema(TableName table) {
    return CompletableFuture.completedFuture(SchemaAnswer.of(TableSchema.growing(List.of())));
  }

  DestinationTraits traits();

  /** The bytes at which a batch should end while this many streams are open. */
  default int batchBytesAmong(int streams) {
    return traits().maxBatchBytes();
  }

  /** Says that an open or an ack timed out, so a connection that streams share is suspect. */
  default void suspectConnection() {}

  /** Releases all streams and threads, within a few seconds. */
  @Override
  void close();
}
