// The graphs. A pointer, or the arrow keys, read the values at one time from all of them.

import { call } from "./api.js";
import { h } from "./dom.js";
import { bytes, clock, short } from "./format.js";
import { redraw, toast } from "./widgets.js";

const SPANS = [["10 min", 600], ["1 hour", 3600], ["6 hours", 21600]];
const CHARTS = [
  { title: "Records", format: (n) => `${short(n)}/s`, lines: { In: "records_in", Out: "records_out" } },
  { title: "Bytes", format: (n) => `${bytes(n)}/s`, lines: { In: "bytes_in", Out: "bytes_out" }, base: 1024 },
  { title: "Backlog", format: short, lines: { Records: "queued" } },
  { title: "Ack time", format: (n) => `${short(n)} ms`, lines: { Mean: "ack_millis" } },
];

let span = SPANS[0][1];
let points = [];
let loadedAt = 0;
let cursor = null;

export async function loadHistory() {
  const asked = span;
  const answer = await call("api/console/history", { seconds: asked });
  if (asked !== span) return;
  points = answer.points;
  loadedAt = Date.now();
  if (cursor >= points.length) cursor = null;
}

export function charts() {
  return h("section.stack", { "data-key": "charts" },
    h("div.bar", h("h2", "Traffic"),
      h("span.small.muted", cursor !== null && `at ${clock(timeOf(points[cursor]))}`),
      h("div.actions", { role: "group", "aria-label": "Time span" }, SPANS.map(([label, seconds]) =>
        h("button.quiet", { type: "button", "aria-pressed": seconds === span, onclick: () => choose(seconds) }, label)))),
    h("div.charts", CHARTS.map(chart)));
}

function choose(seconds) {
  span = seconds;
  redraw();
  loadHistory().then(redraw, (error) => toast(error.message));
}

// The gateway gives ages, since its clock may be wrong.
const timeOf = (point) => loadedAt - 1000 * point.age;

function xOf(point) {
  const [oldest, newest] = [points[0].age, points.at(-1).age];
  return oldest === newest ? 100 : (100 * (oldest - point.age)) / (oldest - newest);
}

/** The next round number, so that the top of the scale is easy to read. */
function ceiling(most, base) {
  if (most <= 0) return 1;
  const unit = base && most >= base ? base ** Math.floor(Math.log(most) / Math.log(base)) : 1;
  const power = unit * 10 ** Math.floor(Math.log10(most / unit));
  return power * ([1, 2, 3, 5].find((step) => step * power >= most) ?? 10);
}

function chart({ title, format, lines, base }) {
  const series = Object.entries(lines);
  const top = ceiling(Math.max(0, ...series.flatMap(([, name]) => points.map((point) => point[name] ?? 0))), base);
  const shown = points[cursor ?? points.length - 1];
  const readings = series.map(([label, name]) => `${label} ${shown?.[name] == null ? "–" : format(shown[name])}`);
  const style = (index) => (index === 0 ? "first" : "second");
  return h("figure.card.chart",
    h("figcaption", h("h3", title), h("div.legend", readings.map((text, index) => h(`span.${style(index)}`, text)))),
    h("div.axis", points.length > 0 ? format(top) : "No samples yet"),
    h("svg", {
      viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", tabindex: 0,
      "aria-label": `${title}: ${readings.join(", ")}. The arrow keys move through time.`,
      onpointermove: follow, onkeydown: step, onpointerleave: () => point(null), onblur: () => point(null),
    },
      h("path.grid", { d: "M0 0H100M0 50H100M0 100H100" }),
      series.map(([, name], index) => h(`path.${style(index)}`, { d: trace(name, top) })),
      h("path.cursor", { d: cursor === null ? "" : `M${xOf(shown)} 0V100` })),
    h("div.axis", points.length > 0 && [points[0], points.at(-1)].map((end) => h("span", clock(timeOf(end))))));
}

/** The SVG path of a series. A point with no value leaves a gap. */
function trace(name, top) {
  return points.map((point, index) => {
    if (point[name] == null) return "";
    const place = `${xOf(point).toFixed(2)} ${(100 - (100 * point[name]) / top).toFixed(2)}`;
    return points[index - 1]?.[name] == null ? `M${place}h0` : `L${place}`;
  }).join("");
}

function point(index) {
  const next = index === null || points.length === 0 ? null : Math.max(0, Math.min(points.length - 1, index));
  if (next === cursor) return;
  cursor = next;
  redraw();
}

function follow(event) {
  const box = event.currentTarget.getBoundingClientRect();
  point(Math.round(((event.clientX - box.left) / box.width) * (points.length - 1)));
}

function step(event) {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by) point((cursor ?? points.length - 1) + by);
}
