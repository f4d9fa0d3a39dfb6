// Dead letters, grouped by their present cause, with replay of a group.

import { call } from "./api.js";
import { h } from "./dom.js";
import { count, moment, plural, sentence } from "./format.js";
import { action, foreign, sample, state, toast } from "./widgets.js";

const PATIENCE_MILLIS = 140_000;

let found = null;
let loads = 0;
let stored = null;
let storedAtLoad = null;

async function load() {
  const mine = ++loads;
  storedAtLoad = stored;
  const answer = await call("api/console/dead-letters", {}, PATIENCE_MILLIS);
  if (mine === loads) found = answer;
}

export const letters = {
  title: "Dead letters",
  // The gateway reads the dead letters from disk to group them, so it is asked seldom unless they change.
  get everyMillis() {
    return found?.replaying || stored !== storedAtLoad ? 0 : 20_000;
  },
  load,
  draw({ status }) {
    stored = status.dead_letters;
    return h("section.stack",
      h("div.bar", h("h2", "Dead letters"), h("div.actions", action({ key: "letters", label: "Refresh" }, load))),
      h("p.muted", found ? summary() : "Reading the dead letters…"),
      found?.groups.map(group));
  },
};

function summary() {
  const replaying = found.replaying && "Replayed records are still queued. Any that are refused again will come back here.";
  if (found.count === 0) return replaying || "There are none. A record that cannot be delivered as it is waits here, with its original bytes.";
  return [
    `${plural(found.count, "dead letter")} in ${plural(found.groups.length, "group")}, the largest first. `,
    found.ungrouped > 0 && `${count(found.ungrouped)} in smaller groups are not shown. `,
    found.partial && "Only the oldest were read; there are more. ",
    replaying,
  ];
}

function group(each) {
  const { example, table, came_back_from: replayed } = each;
  return h("article.card.stack", { "data-key": each.id },
    h("div.bar", h("h3", plural(each.count, "letter")),
      h("span.muted", table && [foreign(table), " "], `for ${each.destination}`),
      h("div.actions", action({ key: "replay", label: "Replay", subject: `${table ?? "no table"}: ${each.reason}` }, () => replay(each)))),
    h("p", foreign(sentence(each.reason))),
    replayed && h("p", state("warn", "Came back"), ` after the replay at ${moment(replayed)}, so the cause is not mended yet.`),
    h("p.small", h("strong", "What to do: "), each.fix, each.cause === "no_table" && [" See ", h("a", { href: "#unrouted" }, "the suggested routes"), "."]),
    h("p.small.muted", `Received ${[...new Set([each.first, each.last].map(moment))].join(" to ")}.`),
    h("details", h("summary.small", "An example"),
      h("div.stack.small",
        h("p", "From ", h("strong", foreign(example.device)), " on ", foreign(example.source), ": ", foreign(example.reason)),
        sample(example.payload))));
}

async function replay({ id }) {
  toast("Replaying…");
  const result = await call("api/console/dead-letters/replay", { group: id }, PATIENCE_MILLIS);
  await load();
  const again = result.count > 0 && found.groups.find((each) => each.id === id && each.came_back_from);
  const back = again ? ` The group came back, with ${plural(again.count, "letter")}.` : "";
  const left = result.left > 0 ? ` ${count(result.left)} could not be: ${result.first_reason}` : "";
  return `${plural(result.count, "letter")} queued again.${back}${left}`;
}
