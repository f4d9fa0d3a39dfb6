// The parts that every view is made of.

import { h, render } from "./dom.js";
import { sentence } from "./format.js";
import { toneOf } from "./problems.js";

const TOAST_MILLIS = 12_000;
const running = new Set();
let toastTimer;

/** Draws the page again from what is known; never within a drawing, which can itself cause a blur. */
export const redraw = () => queueMicrotask(() => dispatchEvent(new Event("redraw")));

/** Asks the gateway again, now. */
export const refresh = () => dispatchEvent(new Event("refresh"));

/** A tone is good, warn, bad or idle. */
export const state = (tone, text) => h(`span.state.${tone}`, text);

/** The health of a destination or a table, or the state of a bridge or a source. */
export const healthOf = (label) => state(toneOf(label), label === "ok" ? "OK" : sentence(label.replace("_", " ")));

/** A sender's text, which cannot turn the direction of the text around it. */
export const foreign = (text) => h("bdi", String(text ?? ""));

export function notice(tone, title, detail, fix) {
  return h(`div.notice.${tone}`,
    h("h3", state(tone, title)),
    fix && h("p", h("strong", "What to do: "), fix),
    detail && h("p.small.muted", foreign(detail)));
}

/** A heading and its cards, unless there are none. */
export function section(title, cards) {
  return cards.length > 0 && h("section.stack", { "data-key": title }, h("h2", title), cards);
}

/** Each figure is [label, content], or false to leave it out. */
export function totals(figures) {
  return h("dl.totals", figures.filter(Boolean).map(([label, figure]) => h("div", h("dt", label), h("dd", figure))));
}

/** Each column is [title, class, row => content]. */
export function table(columns, rows, keyOf) {
  return h("table",
    h("thead", h("tr", columns.map(([title, kind]) => h(`th.${kind}`, { scope: "col" }, title)))),
    h("tbody", rows.map((row) => h("tr", { "data-key": keyOf(row) },
      columns.map(([title, kind, content]) => h(`td.${kind}`, { "data-label": title }, content(row)))))));
}

export function field(label, value, placeholder, onChange) {
  return h("label", label, h("input", {
    type: "search", value, placeholder, autocapitalize: "off", spellcheck: "false",
    oninput: (event) => onChange(event.target.value),
  }));
}

/**
 * A button for work that takes time; the text that the work returns, or its failure, is announced.
 * It is never `disabled`, which would take the focus from it.
 */
export function action({ key, label, subject, kind = "plain" }, work) {
  const id = `${key} ${subject}`;
  async function onclick() {
    if (running.has(id)) return;
    running.add(id);
    redraw();
    try {
      toast(await work());
    } catch (error) {
      toast(`${label.replace("…", "")} failed: ${error.message}`);
    }
    running.delete(id);
    redraw();
    refresh();
  }
  return h(`button.${kind}`, {
    type: "button", onclick, "data-key": key,
    "aria-label": subject && `${label.replace("…", "")} ${subject}`, "aria-disabled": running.has(id),
  }, label);
}

export function toast(text) {
  const place = document.getElementById("toast");
  render(place, text && h("p", sentence(text)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => render(place), TOAST_MILLIS);
}

/** Resolves to whether the operator agreed. Cancel has the focus. */
export function confirmed(title, text, yes) {
  const dialog = document.getElementById("confirm");
  document.getElementById("confirm-title").textContent = title;
  document.getElementById("confirm-text").textContent = text;
  document.getElementById("confirm-yes").textContent = yes;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}

/** The start of a payload, which the gateway withholds if it cannot hide a credential in it. */
export function sample({ text }) {
  return text === null ? h("p.muted", "The payload is not shown, since it may hold a credential.") : h("pre", text);
}
