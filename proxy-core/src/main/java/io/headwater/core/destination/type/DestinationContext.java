package io.headwater.core.destination.type;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.uplink.UplinkMeter;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The resources that the gateway gives to a new destination.
 *
 * @param forwarding the link and the timeouts of its forwarder, which it must keep to
 * @param meter to which it reports all its traffic
 * @param queue null for a destination that a command only tries out, which must then delete nothing
 */
public record DestinationContext(
    ForwardSettings forwarding,
    Map<String, String> environment,
    MachineClock clock,
    UplinkMeter meter,
    @Nullable QueueView queue) {
  /**
   * A local destination's view of the queue, which shares its disk. Thread-safe.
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
}
