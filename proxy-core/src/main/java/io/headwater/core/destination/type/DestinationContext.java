package io.headwater.core.destination.type;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.uplink.UplinkMeter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the gateway gives to a destination that is being made.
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
    @Nullable QueueView queue) {}
