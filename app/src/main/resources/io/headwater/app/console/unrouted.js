// Topics that have no route, each with a sample, under the route and table that would take them.

import { call } from "./api.js";
import { h } from "./dom.js";
import { moment, plural, sentence } from "./format.js";
import { action, foreign, sample, state } from "./widgets.js";

const PATIENCE_MILLIS = 140_000;
const OUTCOMES = { refused: "was refused", dead_letter: "is a dead letter", unrouted_table: "went to the unrouted table" };

let found = null;

async function load() {
  found = await call("api/console/unrouted", {}, PATIENCE_MILLIS);
}

export const unrouted = {
  title: "Unrouted",
  everyMillis: 15_000,
  load,
  draw() {
    return h("section.stack",
      h("div.bar", h("h2", "Unrouted topics"), h("div.actions", action({ key: "unrouted", label: "Refresh" }, load))),
      h("p.muted", found ? summary() : "Loading…"),
      found?.suggestions.map(suggestion),
      found?.others.length > 0 && h("article.card.stack", h("h3", "No suggestion"),
        h("p", "These are too large or too varied. Try ", h("code", "headwater table suggest"), " with one of their payloads."),
        topics(found.others)));
  },
};

function summary() {
  const all = found.suggestions.flatMap((each) => each.topics).length + found.others.length;
  return all === 0
    ? "There are none. A topic or path that no route takes shows here when a device next sends to it."
    : `${plural(all, "topic")} with no route. Create any table that is needed, paste the routes in this order under routes: in the config, and reload.`;
}

function suggestion({ match, route, sql, warnings, topics: taken }) {
  return h("article.card.stack", { "data-key": match },
    h("div.bar", h("h3", foreign(match)), h("span.muted", plural(taken.length, "topic"))),
    topics(taken),
    warnings.map((text) => h("p.small", state("warn", "Check"), " ", foreign(sentence(text)))),
    h("div.pair", copyable("Route", `the route for ${match}`, route), sql && copyable(`Table for ${found.destination}`, `the table for ${match}`, sql)));
}

function topics(all) {
  const rest = all.slice(1);
  return [topic(all[0]), rest.length > 0 && h("details", h("summary.small", plural(rest.length, "more topic")), h("div.stack", rest.map(topic)))];
}

function topic({ source, device, protocol, outcome, time, payload }) {
  return h("div.stack.small", { "data-key": source },
    h("p", h("strong", foreign(source)), h("span.muted", " from ", foreign(device), ` over ${protocol} at ${moment(time)}; it ${OUTCOMES[outcome]}.`)),
    payload ? sample(payload) : h("p.muted", "The message is too large to keep as a sample."));
}

function copyable(title, subject, text) {
  return h("div.stack",
    h("div.bar", h("strong.small", title), h("div.actions", action({ key: "copy", label: "Copy", subject, kind: "quiet" }, () => copy(text)))),
    h("pre.whole", text));
}

async function copy(text) {
  if (!navigator.clipboard) return "This address is neither HTTPS nor localhost, so click the text and copy it yourself.";
  await navigator.clipboard.writeText(text);
  return "Copied.";
}
