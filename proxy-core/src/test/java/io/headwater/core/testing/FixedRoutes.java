package io.headwater.core.testing;

import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Rerouter;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.Shaper;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the retrier of dead letters sees of a gateway where only the schemas change. */
public record FixedRoutes(Forwarder forwarder) implements DeadLetterRetrier.FitConditions {
  /** A retrier for the forwarder of {@link TestQueue#DESTINATION}. */
  public static DeadLetterRetrier retrier(RecordQueue queue, Ingest ingest, Forwarder forwarder)
      throws IOException {
    DeadLetterOperations letters =
        new DeadLetterOperations(queue, new Rerouter(ingest, client -> null), Shaper.of(List.of()));
    return new DeadLetterRetrier(
        TestQueue.DESTINATION, queue, letters, forwarder.rowMaker(), new FixedRoutes(forwarder));
  }

  @Override
  public String routesFingerprint() {
    return "fixed";
  }

  @Override
  public @Nullable TableSchema schema(TableName table) {
    return forwarder.schemas().kept(table);
  }

  @Override
  public long formatRevision() {
    return 0;
  }
}
