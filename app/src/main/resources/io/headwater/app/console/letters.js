// Dead letters, grouped by reason, with replay of a group.

import { call } from "./api.js";
import { h } from "./dom.js";
import { count, moment, plural, sentence } from "./format.js";
import { action, foreign, payload, toast } from "./widgets.js";

const PATIENCE_MILLIS = 140_000;

let found = null;

// The gateway reads the dead letters from disk to group them, so they are fetched only when asked for.
async function load() {
  found = await call("api/console/dead-letters", {}, PATIENCE_MILLIS);
}

export const letters = {
  title: "Dead letters",
  load,
  draw() {
    return h("section.stack",
      h("div.bar", h("h2", "Dead letters"), h("div.actions", action({ key: "letters", label: "Refresh" }, load))),
      h("p.muted", found ? summary() : "Reading the dead letters…"),
      found?.groups.map(group));
  },
};

function summary() {
  if (found.count === 0) return "There are none. A record that cannot be delivered as it is waits here, with its original bytes.";
  return [
    `${plural(found.count, "dead letter")} in ${plural(found.groups.length, "group")}. Fix the route or the table, then replay.`,
    found.ungrouped > 0 && ` ${count(found.ungrouped)} with yet other reasons are not shown.`,
    found.partial && " Only the oldest were read; there are more.",
  ];
}

function group(each) {
  const { example } = each;
  return h("article.card.stack", { "data-key": each.id },
    h("div.bar", h("h3", plural(each.count, "letter")),
      h("span.muted", foreign(each.table ?? "no table"), ` for ${each.destination}`),
      h("div.actions", action({ key: "replay", label: "Replay", subject: `${each.table ?? "no table"}: ${each.reason}` }, () => replay(each)))),
    h("p", foreign(sentence(each.reason))),
    h("p.small.muted", `Received ${[...new Set([each.first, each.last].map(moment))].join(" to ")}.`),
    h("details", h("summary.small", "An example"),
      h("div.stack.small",
        h("p", "From ", h("strong", foreign(example.device)), " on ", foreign(example.source), ": ", foreign(example.reason)),
        h("pre", payload(example)))));
}

async function replay({ id }) {
  toast("Replaying…");
  const result = await call("api/console/dead-letters/replay", { group: id }, PATIENCE_MILLIS);
  await load();
  const back = result.count > 0 ? " Any that the destination still refuses come back here." : "";
  const left = result.left > 0 ? ` ${count(result.left)} could not be: ${result.first_reason}` : "";
  return `${plural(result.count, "letter")} queued again.${back}${left}`;
}
