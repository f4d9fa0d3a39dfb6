// The Test of a destination. Its result is shown only while it may still be true.

import { call } from "./api.js";
import { h } from "./dom.js";
import { clock, plural } from "./format.js";
import { foreign, state, toast } from "./widgets.js";

const PATIENCE_MILLIS = 120_000;
const SHOWN_MILLIS = 60_000;

// An open stream can outlive a revoked secret, so deliveries end a failure only once it was read.
const READING_MILLIS = 8000;

const results = new Map();

export async function trial(name) {
  results.delete(name);
  toast(`Testing ${name}…`);
  const report = await call("api/console/test", { destination: name }, PATIENCE_MILLIS);
  results.set(name, { ...report, time: Date.now(), ended: performance.now() });
}

export function trialResult(destination, tables) {
  const result = results.get(destination.name);
  if (!result) return null;
  const age = performance.now() - result.ended;
  result.tables = result.tables.filter((line) => {
    const now = tables.find((row) => row.table === line.table) ?? destination;
    line.then ??= now;
    return age < SHOWN_MILLIS && !isContradicted(line, now, age);
  });
  return result.tables.length > 0 && h("div.stack.small",
    result.tables.map((line) => h("p", state(line.ok ? "good" : "bad", line.ok ? "Passed" : "Failed"), " ",
      h("strong", foreign(line.table)), ": ", foreign(line.detail), line.advice && [h("br"), h("strong", "What to do: "), line.advice])),
    h("p.muted", `Tested at ${clock(result.time)}. No row was sent.`, result.untested > 0 && ` Not tested: ${plural(result.untested, "more table")}.`));
}

function isContradicted({ ok, then }, now, age) {
  if (ok) return Boolean(now.problem) && now.problem !== then.problem;
  const hasRecovered = then.problem && now.health === "ok";
  return hasRecovered || (now.delivered > then.delivered && age > READING_MILLIS);
}
