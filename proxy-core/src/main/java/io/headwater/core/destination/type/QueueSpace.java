package io.headwater.core.destination.type;

import java.util.function.LongSupplier;

/** The quota and the present size of the queue that shares the disk. */
public record QueueSpace(long quotaBytes, LongSupplier usedBytes) {
  public static final QueueSpace NONE = new QueueSpace(0, () -> 0);
}
