// What is wrong with a gateway, from its status, with the fix for each thing.

import { count, moment, plural } from "./format.js";

const MAX_NAMED_TABLES = 3;

/** The problems in a status, each as {tone, title, detail, fix}, the worst first. */
export function problems(status) {
  const all = [...ofQueue(status), ...status.destinations.flatMap((each) => ofDestination(each, status)), ...ofBadRows(status),
    ...ofConnectors("bridge", status.bridges), ...ofConnectors("source", status.sources)];
  return all.filter(Boolean).sort((a, b) => (b.tone === "bad") - (a.tone === "bad"));
}

function ofQueue({ queue, ready, clock, incidents, dead_letters: letters }) {
  return [
    queue.fault && {
      tone: "bad", title: "The queue cannot be written, so senders are refused", detail: queue.fault,
      fix: "Check the disk of the data directory: its free space, its mount and the kernel's log.",
    },
    queue.pushback && {
      tone: "bad", title: "Senders are pushed back", detail: queue.pushback,
      fix: "Get delivery going, free disk space or raise queue.max_size. If dead letters fill it, replay or purge them.",
    },
    !ready && !queue.fault && {
      tone: "warn", title: "The gateway takes no records", detail: "It is starting, draining or stopping.",
      fix: "After a drain, restart it to take records again.",
    },
    clock === "unsynced" && {
      tone: "warn", title: "The clock is not set", detail: "Queued records get their true times when it is.",
      fix: "Check the gateway's time service.",
    },
    letters > 0 && {
      tone: "warn", title: `${plural(letters, "record")} could not be delivered as sent`,
      fix: "See the reasons under Dead letters, fix the route or the table, and replay.",
    },
    ...incidents.map((incident) => ({
      tone: "warn", title: `The store met damage at ${moment(incident.time)}`, detail: incident.summary,
      fix: "Run headwater queue verify, and replace the disk or card if it happens again.",
    })),
  ];
}

function ofDestination(destination, status) {
  if (destination.paused) {
    return [{
      tone: "warn", title: `Delivery to ${destination.name} is paused`,
      detail: `Records are kept on disk meanwhile: ${count(destination.queued)} so far.`, fix: "Resume it when you are ready.",
    }];
  }
  // An outage holds every table for one reason, which is said once.
  const byCause = new Map();
  const held = status.tables.filter((table) => table.destination === destination.name && table.problem);
  for (const table of held) {
    const cause = `${table.problem} ${table.advice}`;
    byCause.set(cause, [...(byCause.get(cause) ?? []), table]);
  }
  const groups = held.length === 0 && destination.problem ? [[destination]] : [...byCause.values()];
  return groups.map((tables) => {
    const [first] = tables;
    const what = tables.length > MAX_NAMED_TABLES
      ? plural(tables.length, "table")
      : tables.map((table) => table.table ?? "records").join(", ");
    return {
      tone: first.health === "blocked" ? "bad" : "warn",
      title: first.health === "over_budget"
        ? `The monthly budget of ${destination.name} holds ${what}, since ${moment(first.since)}`
        : `Cannot deliver ${what} to ${destination.name}, since ${moment(first.since)}`,
      detail: first.last_error, fix: first.advice,
    };
  });
}

function ofBadRows({ tables }) {
  const slowed = tables.filter((table) => table.health === "degraded");
  return slowed.sort((a, b) => b.search_streams - a.search_streams).slice(0, MAX_NAMED_TABLES).map((table) => ({
    tone: "warn",
    title: `${table.destination} rejects rows of ${table.table}, since ${moment(table.since)}: `
      + `finding ${plural(table.rejected_rows, "bad row")} took ${plural(table.search_streams, "stream")}`,
    detail: table.last_error, fix: table.advice,
  }));
}

function ofConnectors(kind, connectors) {
  return connectors.filter((each) => each.state !== "connected").map((each) => ({
    tone: toneOf(each.state), title: `The ${kind} ${each.name} is ${each.state}`,
    detail: each.last_error, fix: each.advice,
  }));
}

/** The tone for the health of a destination or a table, or the state of a bridge or a source. */
export function toneOf(health) {
  return { ok: "good", connected: "good", paused: "idle", blocked: "bad", disconnected: "bad" }[health] ?? "warn";
}
