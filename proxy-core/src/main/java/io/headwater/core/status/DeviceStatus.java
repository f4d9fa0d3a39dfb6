package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.headwater.core.watch.DeviceSummary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One device's {@link DeviceSummary}, with a diagnosis of why its data may be missing.
 *
 * @param deadLetters its messages and records that are dead letters now, each counted once
 * @param causes none unless it is in trouble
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
    List<DeviceCause> causes,
    String diagnosis) {
  public record Event(String time, String text) {}
}
