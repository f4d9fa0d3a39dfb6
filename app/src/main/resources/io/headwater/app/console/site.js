// What the gateway reads from, and what it runs: its sources, bridges, version and config.

import { h } from "./dom.js";
import { bytes, count, moment, plural, sentence } from "./format.js";
import { foreign, healthOf, section, state, table, totals } from "./widgets.js";

const FLEET_TONES = { current: "good", pending: "idle", refused: "bad" };

export function sources(all) {
  return section("Sources", all.map((source) => h("div.card.stack", { "data-key": source.name },
    h("div.bar", h("h3", source.name), h("span.muted", `${source.type} `, foreign(source.url)), healthOf(source.state)),
    h("div.figures", totals([
      ["Stored", source.stored], ["Dead letters", source.dead_letters], ["Left out", source.ignored], ["Dropped", source.dropped],
      ["Gaps", source.gaps], ["Overflows", source.overflows], ["Failing points", source.failing_points],
    ].map(([label, number]) => [label, count(number)]))),
    failures(source))));
}

function failures({ failures: named, failing_points: all }) {
  return named.length > 0 && [
    table([["Failing point", "name", (row) => foreign(row.point)], ["Cause", "text", (row) => foreign(row.error)]], named, (row) => row.point),
    all > named.length && h("p.small.muted", `And ${plural(all - named.length, "more point")}.`),
  ];
}

export function bridges(all) {
  return all.length > 0 && section("Bridges", [h("div.card", table([
    ["Bridge", "name", (row) => foreign(row.name)],
    ["Broker", "text", (row) => row.broker],
    ["Health", "health", (row) => healthOf(row.state)],
    ["Stored", "number", (row) => count(row.stored)],
    ["Dead letters", "number", (row) => count(row.dead_letters)],
    ["Dropped", "number", (row) => count(row.dropped)],
    ["Sessions lost", "number", (row) => count(row.sessions_lost)],
  ], all, (row) => row.name))]);
}

export function gateway(status) {
  return section("This gateway", [h("div.card.stack",
    h("div.figures", totals([
      ["Version", status.version],
      ["Config", status.config_id],
      ["Connections", count(status.connections)],
      ["Refused since the start", count(status.refused + status.refused_unnoticed)],
      ["Failed logins", count(status.failed_logins)],
    ])),
    status.fleet_config && fleetConfig(status.fleet_config),
    h("p.small.muted", `Listening: ${status.listeners.map((each) => `${each.protocol} ${each.address}`).join(", ") || "nowhere"}.`))]);
}

function fleetConfig({ source, state: label, applied_id: applied, published_id: published, last_success: confirmed, uplink_bytes: spent }) {
  return [
    h("div.bar", h("h3", "Fleet config"), h("span.muted", foreign(source)), state(FLEET_TONES[label] ?? "warn", sentence(label))),
    h("div.figures", totals([
      ["In force", applied ?? "No file"],
      published && published !== applied && ["Published", published],
      ["Last confirmed", confirmed ? moment(confirmed) : "Not since the start"],
      ["Uplink since the start", bytes(spent)],
    ])),
  ];
}
