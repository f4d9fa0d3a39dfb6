package io.headwater.app.devices;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.headwater.core.status.DeviceStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The devices that were heard since the start or have something in the store, those in trouble
 * first.
 *
 * @param message why the device that was asked for is not listed
 * @param near the names that are like the one that was asked for, if it is not listed
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record DevicesReport(
    List<DeviceStatus> devices, @Nullable String message, @Nullable List<String> near) {

  /** Gives the name, the client or the address of the devices to report, or null for all. */
  public record Request(@Nullable String name) {}
}
