// Records as they arrive, and the messages that are not stored. It runs only while this view is open.

import { stream } from "./api.js";
import { h } from "./dom.js";
import { clock, count, plural, sentence } from "./format.js";
import { field, foreign, redraw, state } from "./widgets.js";

const MAX_KEPT = 100;
const DRAW_MILLIS = 250;
const FILTERS = [["Table", "table", "main.iot.*"], ["Device", "device", "sensor-*"], ["Source", "source", "plant/#"]];

const filter = { table: "", device: "", source: "" };
let running = null;
let records = [];
let seen = 0;
let unstored = 0;
let skipped = 0;
let ending = null;
let drawTimer = null;

export const capture = {
  title: "Capture",
  leave: stop,
  draw() {
    return h("section.card.stack",
      h("h2", "Live capture"),
      h("form.fields", { onsubmit: (event) => { event.preventDefault(); start(); } },
        FILTERS.map(([label, name, example]) => field(label, filter[name], `Any, or such as ${example}`, (text) => { filter[name] = text; })),
        h("button.primary", running ? "Restart" : "Start"),
        h("button", { type: "button", onclick: () => { stop(); redraw(); } }, "Stop")),
      h("p.small",
        h("span", { role: "status" }, running ? state("good", "Capturing") : state(ending ? "bad" : "idle", ending ? "Ended" : "Stopped"), ending && ` ${ending}`),
        h("span.muted", ` ${plural(seen - unstored, "record")}`, unstored > 0 && `, ${plural(unstored, "message")} refused or left out`, skipped > 0 && `, and ${count(skipped)} skipped to keep up`, `. The newest ${MAX_KEPT} are kept.`)),
      h("ol.feed", records.map((record) => h("li", { "data-key": record.number },
        h("p.small", h("span.muted", `${clock(record.time)} `), h("strong", foreign(record.device)),
          h("span.muted", ` ${record.protocol} `, foreign(record.source), record.table && " → "), foreign(record.table)),
        record.reason && h("p.small", state("warn", sentence(record.outcome.replaceAll("_", " "))), " ", foreign(record.reason)),
        record.text && h("pre", record.text)))));
  },
};

function stop() {
  running?.abort();
  running = null;
}

async function start() {
  stop();
  const mine = (running = new AbortController());
  records = [];
  seen = unstored = skipped = 0;
  ending = null;
  const request = Object.fromEntries(Object.entries(filter).map(([name, text]) => [name, text.trim()]).filter(([, text]) => text));
  redraw();
  const why = await stream("api/tail", { ...request, all: true }, take, mine.signal).then(() => "the gateway ended it", (error) => error.message);
  if (running !== mine) return;
  running = null;
  ending = `because ${why}.`;
  redraw();
}

function take({ item, skipped: missed = 0 }) {
  skipped += missed;
  if (item) {
    const { received_at: time, device, protocol, source, table, reason, outcome = "dead_letter" } = item;
    if (item.outcome) unstored++;
    records = [{ number: ++seen, time, device, protocol, source, table, reason, outcome, text: payload(item) }, ...records.slice(0, MAX_KEPT - 1)];
  }
  drawTimer ??= setTimeout(() => { drawTimer = null; redraw(); }, DRAW_MILLIS);
}

function payload(item) {
  const text = item.payload ?? item.payload_escaped ?? `base64: ${item.payload_base64}`;
  return item.cut ? `${text}… (${item.payload_bytes} bytes in all)` : text;
}
