// The gateway's recent log lines, the newest first. A search also finds the problems that hold now.

import { call } from "./api.js";
import { h } from "./dom.js";
import { moment, sentence } from "./format.js";
import { problems } from "./problems.js";
import { field, foreign, notice, redraw, state, table } from "./widgets.js";

const TONES = { warn: "warn", error: "bad" };

let lines = null;
let search = "";

export const logs = {
  title: "Logs",
  everyMillis: 15_000,
  async load() {
    lines = (await call("api/logs", {})).lines.reverse();
  },
  draw({ status }) {
    const wanted = search.trim().toLowerCase();
    const found = (lines ?? []).filter((line) => `${line.level} ${line.message}`.toLowerCase().includes(wanted));
    const holding = problems(status).filter(({ title, detail }) => wanted && `${title} ${detail}`.toLowerCase().includes(wanted));
    return h("section.card.stack",
      h("h2", "Recent logs"),
      h("div.fields", field("Search by text or level", search, "", (text) => { search = text; redraw(); })),
      holding.map(({ tone, title, detail, fix }) => notice(tone, title, detail, fix)),
      found.length === 0 ? h("p.muted", lines ? "No line matches." : "Loading…") : table([
        ["Time", "tight", (line) => moment(line.time)],
        ["Level", "tight", (line) => level(line.level.toLowerCase())],
        ["Message", "text", (line) => foreign(line.message)],
      ], found, (line) => line.time));
  },
};

function level(name) {
  return TONES[name] ? state(TONES[name], sentence(name)) : h("span.muted", sentence(name));
}
