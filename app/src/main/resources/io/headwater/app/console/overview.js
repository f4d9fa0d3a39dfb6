// The gateway's health and totals, and below them each of its parts.

import { session } from "./api.js";
import { charts, loadHistory } from "./charts.js";
import { COUNTS, destinations } from "./destinations.js";
import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { outlook } from "./outlook.js";
import { problems } from "./problems.js";
import { bridges, gateway, sources } from "./site.js";
import { notice, state, totals } from "./widgets.js";

export const overview = {
  title: "Overview",
  everyMillis: 8000,
  load: loadHistory,
  draw(known) {
    const { status, forecast } = known;
    return [
      health(status),
      forecast && session.signedIn && [outlook(known), charts()],
      destinations(status),
      sources(status.sources),
      bridges(status.bridges),
      gateway(status),
    ];
  },
};

function health(status) {
  const found = problems(status);
  const verdict = found.length === 0
    ? state("good", status.accepted === 0 ? "Ready for the first record" : "Delivery is healthy")
    : state(found[0].tone, `${plural(found.length, "thing")} to look at`);
  const figure = (name) => (name === "dead_letters" && status[name] > 0 && session.signedIn
    ? h("a", { href: "#dead-letters", "aria-label": plural(status[name], "dead letter") }, count(status[name]))
    : count(status[name]));
  return h("section.stack", { "data-key": "health" },
    h("div.bar", h("h2.verdict", { "aria-live": "polite" }, verdict), totals(COUNTS.map(([label, name]) => [label, figure(name)]))),
    found.map(({ tone, title, detail, fix }) => notice(tone, title, detail, fix)));
}
