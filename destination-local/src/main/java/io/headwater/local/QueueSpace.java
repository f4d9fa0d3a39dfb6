package io.headwater.local;

import java.util.function.LongSupplier;

/** The quota and the present size of the queue that shares the disk. */
public record QueueSpace(long quotaBytes, LongSupplier usedBytes) {
  static final QueueSpace NONE = new QueueSpace(0, () -> 0);
}
