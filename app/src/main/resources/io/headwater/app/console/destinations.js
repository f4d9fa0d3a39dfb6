// Each destination and derived table, with its tables and its controls.

import { call, session, stream } from "./api.js";
import { h } from "./dom.js";
import { bytes, count, duration, plural } from "./format.js";
import { trial, trialResult } from "./trials.js";
import { uplink } from "./uplink.js";
import { action, confirmed, foreign, healthOf, section, table, totals } from "./widgets.js";

export const COUNTS = [["Accepted", "accepted"], ["Delivered", "delivered"], ["Queued", "queued"], ["Dead letters", "dead_letters"], ["Discarded", "discarded"]];
const MAX_ADVICE_IN_SIGHT = 2;

export function destinations(status) {
  const cards = (isDerived) => status.destinations.filter((each) => Boolean(each.derived) === isDerived)
    .map((each) => card(each, status.tables.filter((row) => row.destination === each.name)));
  return [section("Destinations", cards(false)), section("Derived tables", cards(true))];
}

function card(shown, tables) {
  const { name, type, health, paused } = shown;
  const columns = [
    [shown.derived ? "Source table" : "Table", "name", (row) => [foreign(row.table), fitting(row), way(row)]],
    ["Health", "health", (row) => healthOf(paused ? "paused" : row.health)],
    ...COUNTS.map(([label, field]) => [shown.derived && field === "delivered" ? "Read" : label, "number", (row) => count(row[field])]),
  ];
  if (session.signedIn && !shown.derived) {
    // A table has a schema unless it stands for the messages that had none.
    columns.push(["Backlog", "tight", (row) => row.schema &&
      action({ key: "clear", label: "Clear…", subject: `${row.table} for ${name}`, kind: "quiet" }, () => clear(name, row.table))]);
  }
  return h("div.card.stack", { "data-key": name },
    h("div.bar", h("h3", name), h("span.muted", type), healthOf(health),
      session.signedIn && h("div.actions",
        !shown.derived && action({ key: "test", label: "Test", subject: name }, () => trial(name)),
        action({ key: "pause", label: paused ? "Resume" : "Pause", subject: name }, () => setPaused(name, !paused)),
        action({ key: "clear", label: "Clear…", subject: name }, () => clear(name)))),
    h("div", { role: "status" }, session.signedIn && trialResult(shown, tables)),
    shown.derived ? derived(shown.derived) : shown.storage ? storage(shown.storage) : uplink(shown),
    tables.length === 0 ? h("p.muted", "No record has arrived yet.") : table(columns, tables, (row) => row.table),
    schemaAdvice(tables.filter((row) => row.schema_advice)));
}

function derived({ from, open_windows: windows, series, state_bytes: held, overflows }) {
  return h("p.small.muted", `It reads ${from}, and holds ${series > 0 ? `${count(series)} series` : plural(windows, "open window")} in ${bytes(held)}.`,
    overflows > 0 && ` Its state has overflowed ${plural(overflows, "time")}, which makes more rows and loses none.`);
}

function storage({ used_bytes: used, max_bytes: most, retention_seconds: retention, deleted_by_retention: aged, deleted_by_max_size: crowded }) {
  return h("div.figures", totals([
    ["On disk", bytes(used)],
    most && ["Size limit", bytes(most)],
    retention && ["Rows are kept for", duration(retention)],
    (most || retention) && ["Old rows deleted", count(aged + crowded)],
  ]));
}

function fitting({ schema, dropped_fields: dropped }) {
  const notes = [
    schema === "hidden" && "Its schema is hidden, so rows go as they are.",
    schema === "unconfirmed" && "Its schema could not be confirmed.",
    dropped > 0 && `${plural(dropped, "field")} that it lacks dropped.`,
  ].filter(Boolean);
  return notes.length > 0 && h("p.small.muted", notes.join(" "));
}

function way(row) {
  return row.way && h("p.small.muted", `Goes as ${row.way === "arrow" ? "Arrow" : "JSON"}: `, foreign(row.way_reason));
}

function schemaAdvice(tables) {
  const lines = tables.map((row) => h("p.small", h("strong", "Advice: "), foreign(row.schema_advice)));
  const rest = lines.splice(MAX_ADVICE_IN_SIGHT);
  return [lines, rest.length > 0 && h("details", h("summary.small", `Advice for ${plural(rest.length, "more table")}`), h("div.stack", rest))];
}

async function setPaused(name, paused) {
  await call(paused ? "api/pause" : "api/resume", { destination: name });
  return `Delivery to ${name} ${paused ? "is paused. Records are still taken and kept." : "has resumed."}`;
}

/** Clears what was counted for the question, and nothing that arrives while it is open. */
async function clear(name, only) {
  const through = {};
  const listed = await stream("api/queue/list", { destination: name, table: only }, ({ item }) => {
    if (item) through[item.table] = item.through;
  });
  if (listed.count === 0) return "Nothing is queued there.";
  const records = plural(listed.count, "record");
  const agreed = await confirmed(`Discard ${records}?`,
    `This deletes the backlog of ${only ?? "every table"} for ${name}. The senders were told that these records are safe, and will not send them again. It cannot be undone.`,
    `Discard ${records}`);
  if (!agreed) return null;
  const cleared = await stream("api/queue/clear", { destination: name, through }, () => {});
  return `Discarded ${plural(cleared.count, "record")}.`;
}
