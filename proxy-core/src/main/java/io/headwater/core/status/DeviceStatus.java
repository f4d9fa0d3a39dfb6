package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.headwater.core.watch.DeviceSummary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One device, as a {@link DeviceSummary} has it.
 *
 * @param diagnosis why its data may be missing, and what to do
 */
public record DeviceStatus(
    String name,
    String protocol,
    String lastSeen,
    long accepted,
    long refused,
    long deadLetters,
    @Nullable String lastTable,
    @JsonUnwrapped OmissionTotals omissions,
    List<RouteOmissions> routes,
    @Nullable Event lastRefusal,
    List<Event> earlierRefusals,
    @Nullable Event clash,
    @Nullable Long clockSkewSeconds,
    @Nullable String lastDelivered,
    String diagnosis) {
  /** Something that happened to the device. */
  public record Event(String time, String text) {}
}
