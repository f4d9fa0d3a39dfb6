// What a destination has taken of the uplink, and what its budget leaves.

import { h } from "./dom.js";
import { bytes, duration } from "./format.js";
import { totals } from "./widgets.js";

export function uplink(destination) {
  const { uplink_month: month, uplink_bytes_month: used, budget } = destination;
  const figures = [
    [month ? `Uplink in ${month} (UTC)` : "Uplink this month", bytes(used)],
    ["Month's forecast", destination.uplink_forecast_known ? bytes(destination.uplink_forecast_bytes) : "Not known yet"],
    ["Uplink in all", bytes(destination.uplink_bytes)],
    budget && ["Monthly budget", bytes(budget.monthly_bytes)],
    budget && ["Available now", bytes(budget.available_bytes)],
    budget?.wait_seconds > 0 && ["More goes in", duration(budget.wait_seconds)],
  ];
  return h("div.stack.figures",
    totals(figures),
    budget && h("progress", { value: used, max: budget.monthly_bytes, "aria-label": "Monthly budget used" }));
}
