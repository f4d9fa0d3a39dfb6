package io.headwater.core.destination.type;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a destination on this machine may know of the queue, which shares its disk. Any thread may
 * ask.
 *
 * @param progress each table's durable progress, from which a destination that skips resent rows
 *     learns which ones it can forget; null if there is no queue
 */
public record QueueView(
    long quotaBytes,
    LongSupplier usedBytes,
    @Nullable Function<TableName, TableProgress> progress) {
  public static final QueueView NONE = new QueueView(0, () -> 0, null);
}
