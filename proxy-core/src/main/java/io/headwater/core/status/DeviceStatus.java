package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.headwater.core.watch.DeviceSummary;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One device's {@link DeviceSummary}, with a diagnosis of why its data may be missing. */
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
  public record Event(String time, String text) {}
}
