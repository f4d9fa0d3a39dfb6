// Health, the forecast, the graphs, and each destination with its controls.

import { call, session, stream } from "./api.js";
import { charts, loadHistory } from "./charts.js";
import { h } from "./dom.js";
import { clock, count, plural, sentence } from "./format.js";
import { outlook } from "./outlook.js";
import { problems, toneOf } from "./problems.js";
import { uplink } from "./uplink.js";
import { action, confirmed, foreign, notice, state, table, toast } from "./widgets.js";

const COUNTS = [["Accepted", "accepted"], ["Delivered", "delivered"], ["Queued", "queued"], ["Dead letters", "dead_letters"], ["Discarded", "discarded"]];
const TEST_PATIENCE_MILLIS = 120_000;
const tests = new Map();

export const overview = {
  title: "Overview",
  everyMillis: 8000,
  load: loadHistory,
  draw(known) {
    const { status, forecast } = known;
    return [
      health(status),
      forecast && session.signedIn && [outlook(known), charts()],
      h("section.stack", { "data-key": "destinations" },
        h("h2", "Destinations"), status.destinations.map((each) => destination(each, status))),
      status.bridges.length > 0 && bridges(status.bridges),
      status.sources.length > 0 && sources(status.sources),
      h("p.small.muted",
        `Listening: ${status.listeners.map((each) => `${each.protocol} ${each.address}`).join(", ") || "nowhere"}. `,
        `${plural(status.connections, "connection")}. Since the start: ${plural(status.refused + status.refused_unnoticed, "message")} refused, `,
        `${plural(status.failed_logins, "failed login")}.`),
    ];
  },
};

const healthOf = (label) => state(toneOf(label), label === "ok" ? "OK" : sentence(label.replace("_", " ")));

function health(status) {
  const found = problems(status);
  const verdict = found.length === 0
    ? state("good", status.accepted === 0 ? "Ready for the first record" : "Delivery is healthy")
    : state(found[0].tone, `${plural(found.length, "thing")} to look at`);
  return h("section.stack", { "data-key": "health" },
    h("div.bar", h("h2.verdict", { "aria-live": "polite" }, verdict),
      h("dl.totals", COUNTS.map(([label, name]) => h("div", h("dt", label),
        h("dd", name === "dead_letters" && status[name] > 0 && session.signedIn
          ? h("a", { href: "#dead-letters", "aria-label": plural(status[name], "dead letter") }, count(status[name]))
          : count(status[name])))))),
    found.map(({ tone, title, detail, fix }) => notice(tone, title, detail, fix)));
}

function destination(shown, status) {
  const { name, type, health, paused } = shown;
  const tables = status.tables.filter((each) => each.destination === name);
  const columns = [
    ["Table", "name", (row) => [foreign(row.table), fitting(row), way(row)]],
    ["Health", "health", (row) => healthOf(paused ? "paused" : row.health)],
    ...COUNTS.map(([label, field]) => [label, "number", (row) => count(row[field])]),
  ];
  if (session.signedIn) {
    // A table has a schema unless it stands for the messages that had none.
    columns.push(["Backlog", "tight", (row) => row.schema &&
      action({ key: "clear", label: "Clear…", subject: `${row.table} for ${name}`, kind: "quiet" }, () => clear(name, row.table))]);
  }
  return h("div.card.stack", { "data-key": name },
    h("div.bar", h("h3", name), h("span.muted", type), healthOf(health),
      session.signedIn && h("div.actions",
        !shown.derived && action({ key: "test", label: "Test", subject: name }, () => test(name)),
        action({ key: "pause", label: paused ? "Resume" : "Pause", subject: name }, () => setPaused(name, !paused)),
        action({ key: "clear", label: "Clear…", subject: name }, () => clear(name)))),
    h("div", { role: "status" }, session.signedIn && tests.get(name)?.()),
    shown.derived ? derived(shown.derived) : !shown.storage && uplink(shown),
    tables.length === 0 ? h("p.muted", "No record has arrived yet.") : table(columns, tables, (row) => row.table));
}

function derived({ from, open_windows: windows, series, overflows }) {
  return h("p.small.muted", `It reads ${from}, and holds ${series > 0 ? `${count(series)} series` : plural(windows, "open window")}.`,
    overflows > 0 && ` Its state has overflowed ${plural(overflows, "time")}, which makes more rows and loses none.`);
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

function bridges(all) {
  return h("section.stack", { "data-key": "bridges" }, h("h2", "Bridges"), h("div.card", table([
    ["Bridge", "name", (row) => row.name],
    ["Broker", "text", (row) => row.broker],
    ["Health", "health", (row) => healthOf(row.state)],
    ["Stored", "number", (row) => count(row.stored)],
    ["Dead letters", "number", (row) => count(row.dead_letters)],
    ["Dropped", "number", (row) => count(row.dropped)],
    ["Sessions lost", "number", (row) => count(row.sessions_lost)],
  ], all, (row) => row.name)));
}

function sources(all) {
  return h("section.stack", { "data-key": "sources" }, h("h2", "Sources"), h("div.card", table([
    ["Source", "name", (row) => row.name],
    ["Address", "text", (row) => row.url],
    ["Health", "health", (row) => healthOf(row.state)],
    ["Stored", "number", (row) => count(row.stored)],
    ["Dead letters", "number", (row) => count(row.dead_letters)],
    ["Dropped", "number", (row) => count(row.dropped)],
    ["Gaps", "number", (row) => count(row.gaps)],
    ["Overflows", "number", (row) => count(row.overflows)],
    ["Failing points", "number", (row) => count(row.failing_points)],
  ], all, (row) => row.name)));
}

async function setPaused(name, paused) {
  await call(paused ? "api/pause" : "api/resume", { destination: name });
  return `Delivery to ${name} ${paused ? "is paused. Records are still taken and kept." : "has resumed."}`;
}

async function test(name) {
  tests.delete(name);
  toast(`Testing ${name}…`);
  const { tables, untested } = await call("api/console/test", { destination: name }, TEST_PATIENCE_MILLIS);
  const at = clock(Date.now());
  tests.set(name, () => h("div.stack.small",
    tables.map((each) => h("p", state(each.ok ? "good" : "bad", each.ok ? "Passed" : "Failed"), " ",
      h("strong", foreign(each.table)), ": ", foreign(each.detail), each.advice && [h("br"), h("strong", "What to do: "), each.advice])),
    h("p.muted", `Tested at ${at}. No row was sent.`, untested > 0 && ` Not tested: ${plural(untested, "more table")}.`)));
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
