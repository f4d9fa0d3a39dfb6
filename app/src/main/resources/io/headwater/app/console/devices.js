// Who has been sending, and why a device's data may be missing.

import { call } from "./api.js";
import { h } from "./dom.js";
import { count, moment, plural } from "./format.js";
import { action, field, foreign, redraw, state, table } from "./widgets.js";

const MAX_SHOWN = 100;

const LEFT_OUT = {
  ignored: "ignored",
  filtered: "filtered",
  empty: "empty",
  duplicate: "duplicate",
  dropped_when_full: "dropped when full",
  dropped_fields: "unknown fields",
  skipped_lines: "lines skipped",
  credentials_left_out: "credentials",
};

let all = null;
let loadedAt;
let search = "";

// A fleet's list is large, so it is fetched only when asked for.
async function load() {
  all = (await call("api/devices", {})).devices;
  loadedAt = Date.now();
}

export const devices = {
  title: "Devices",
  load,
  draw() {
    const wanted = search.trim().toLowerCase();
    const found = (all ?? []).filter((each) => `${each.name} ${each.last_table ?? ""}`.toLowerCase().includes(wanted));
    return h("section.card.stack",
      h("h2", "Devices"),
      h("div.fields",
        field("Search by name or table", search, "", (text) => { search = text; redraw(); }),
        action({ key: "devices", label: "Refresh" }, load)),
      h("p.small.muted", { role: "status" }, all ? summary(found) : "Loading…"),
      found.length > 0 && table([
        ["Device", "name", (row) => [foreign(row.name), h("p.small.muted", row.protocol, row.last_table && [" → ", foreign(row.last_table)])]],
        ["Last seen", "number", (row) => moment(row.last_seen)],
        ["Last delivered", "number", (row) => (row.last_delivered ? moment(row.last_delivered) : "–")],
        ["Accepted", "number", (row) => count(row.accepted)],
        ["Refused", "number", (row) => count(row.refused)],
        ["Dead letters", "number", (row) => count(row.dead_letters)],
        ["Left out", "text", leftOut],
        ["Diagnosis", "text", diagnosis],
      ], found.slice(0, MAX_SHOWN), (row) => row.name));
  },
};

function summary(found) {
  if (all.length === 0) return "No device has sent anything since the gateway started.";
  if (found.length === 0) return "No such device has been heard since the gateway started. Check its address, port and network.";
  const cut = found.length > MAX_SHOWN ? ` The first ${MAX_SHOWN} are shown; search for the others.` : "";
  return `${count(found.length)} of ${plural(all.length, "device")}, as of ${moment(loadedAt)}.${cut}`;
}

function leftOut(device) {
  const counts = Object.entries(LEFT_OUT).filter(([field]) => device[field] > 0);
  return counts.length === 0 ? "–" : counts.map(([field, words]) => h("p", `${count(device[field])} ${words}`));
}

/** The diagnosis covers the clock and recent trouble; older trouble is added. */
function diagnosis(device) {
  const event = (label, what) => what && !device.diagnosis.includes(what.text) &&
    h("p.small", state("warn", label), ` ${moment(what.time)}: `, foreign(what.text));
  return [
    h("p", foreign(device.diagnosis)),
    event("Last refusal", device.last_refusal),
    ...device.earlier_refusals.map((refusal) => event("Earlier refusal", refusal)),
    event("Clash of ids", device.clash),
  ];
}
