// Shows the problems that the gateway has worked out.

import { moment } from "./format.js";

/** The problems in a status, each as {tone, title, detail, fix}, the worst first. */
export function problems(status) {
  return status.problems.map(({ severity, summary, since, cause, fix }) => ({
    tone: severity === "error" ? "bad" : "warn",
    title: since ? `${summary}, since ${moment(since)}` : summary,
    detail: cause,
    fix,
  }));
}

/** The tone for the health of a destination or a table, or the state of a bridge or a source. */
export function toneOf(health) {
  return { ok: "good", connected: "good", paused: "idle", blocked: "bad", disconnected: "bad" }[health] ?? "warn";
}
