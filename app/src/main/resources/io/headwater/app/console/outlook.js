// The two forecasts. The gateway does the arithmetic; this says it in words.

import { h } from "./dom.js";
import { bytes, duration, plural, sentence, short } from "./format.js";

export function outlook({ status, forecast }) {
  const { used_bytes: used, room_bytes: room } = status.queue;
  const [figure, basis] = disk(forecast);
  const named = (name) => status.destinations.find((each) => each.name === name);
  // A derived table is of interest here only while it is behind.
  const backlogs = forecast.catch_up.filter((each) => named(each.destination) && !(named(each.destination).derived && each.state === "up_to_date"));
  return h("section.pair", { "aria-label": "Forecast" },
    h("div.card.stack.outlook",
      h("h3", "If the uplink stays down, the disk lasts"),
      h("p.figure", figure),
      h("progress", { value: used, max: used + Math.max(0, room), "aria-label": "Room used" }),
      h("p.small.muted", `${bytes(used)} used, ${bytes(Math.max(0, room))} left. ${basis}`)),
    h("div.card.stack.outlook",
      h("h3", "Catching up takes"),
      backlogs.map((each) => {
        const { health, last_error: hold } = named(each.destination);
        const [time, why] = health === "over_budget"
          ? ["As long as the budget needs", `${plural(each.queued, "record")} to send. ${hold}`]
          : catchUp(each);
        return [backlogs.length > 1 && h("strong.small", each.destination), h("p.figure", time), h("p.small.muted", why)];
      })));
}

function disk({ disk, window_seconds: seconds }) {
  const rate = `At ${bytes(disk.bytes_per_second ?? 0)}/s, the highest rate that has held in the last ${duration(seconds)}`;
  const time = disk.seconds > 10 * 365 * 86400 ? "Over 10 years" : `${duration(disk.seconds ?? 0, Math.floor)} or more`;
  switch (disk.state) {
    case "full":
      return ["No longer", "The queue is full, or nearly."];
    case "idle":
      return ["Nothing is arriving", `No record came in the last ${duration(seconds)}, so there is no rate to go by.`];
    case "estimated":
      return [time, `${rate}, with compression sampled at ${short(disk.compression)} to 1.`];
    default:
      return ["Not known yet", "The rate of arrival is still being measured."];
  }
}

function catchUp(each) {
  const backlog = `${plural(each.queued, "record")} to send`;
  const rates = `a backlog last left at ${each.may_be_faster ? "no less than " : ""}${short(each.speed ?? 0)} records/s, and ${short(each.arriving ?? 0)}/s arrive`;
  const time = (seconds) => `${each.may_be_faster ? "at most" : "about"} ${duration(seconds, Math.ceil)}`;
  switch (each.state) {
    case "up_to_date":
      return ["No time: up to date", each.seconds_per_hour_down == null
        ? "There is no backlog. How long one would take is not known yet."
        : `Each hour of outage would take ${time(each.seconds_per_hour_down)}: ${rates}.`];
    case "falling_behind":
      return ["Never, at these rates", `${backlog}; ${rates}.`];
    case "estimated":
      return [sentence(time(each.seconds)), `${each.held ? "Counted from when delivery resumes. " : ""}${backlog}; ${rates}.`];
    default:
      return ["Not known yet", `${backlog}. The uplink's speed is measured while a backlog drains.`];
  }
}
