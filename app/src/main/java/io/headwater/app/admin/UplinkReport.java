package io.headwater.app.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.run.Delivery;
import io.headwater.core.uplink.UplinkUsage;
import java.util.Objects;

/** A destination's use of the uplink, as the status shows it. */
public final class UplinkReport {
  /** The health of a table or a destination whose records wait for the monthly budget. */
  public static final String OVER_BUDGET = "over_budget";

  private UplinkReport() {}

  static void put(ObjectNode destination, Delivery delivery) {
    UplinkUsage usage =
        delivery.destination().traits().isOverUplink()
            ? delivery.uplink().usage()
            : UplinkUsage.NONE;
    destination
        .put("uplink_bytes", usage.totalBytes())
        .put("uplink_bytes_month", usage.monthBytes())
        .put("uplink_month", Objects.toString(usage.month(), null))
        .put("uplink_forecast_bytes", usage.forecastBytes())
        .put("uplink_forecast_known", usage.hasForecast());
    if (usage.budgetBytes() > 0) {
      destination
          .putObject("budget")
          .put("monthly_bytes", usage.budgetBytes())
          .put("available_bytes", usage.availableBytes())
          .put("wait_seconds", usage.untilResumed().toSeconds());
    }
  }
}
